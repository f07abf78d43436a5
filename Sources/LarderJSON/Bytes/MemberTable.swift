/// Where the members of one object are, in a buffer that the caller passes to each look-up.
///
/// A 64-bit filter answers most look-ups of an absent key, which is every look-up while keys
/// arrive in order. Large objects add a hash index, so the cost a member stays flat.
///
/// Invariant: `storage` holds `count` initialised members, or is nil while there are none.
struct MemberTable: ~Copyable {
  struct Member {
    /// The key's bytes, without their quotes.
    var keyStart: Int
    var keyEnd: Int
    var valueStart: Int
    /// Whether a later member with the same key replaces this one.
    var isReplaced: Bool = false
  }

  private static var largestUnindexed: Int { 32 }

  private var storage: UnsafeMutablePointer<Member>?
  private var capacity: Int = 0
  private var filter: UInt64 = 0
  private var positionsByHash: [Int: Int]?
  private(set) var count: Int = 0

  deinit {
    storage?.deallocate()
  }

  subscript(position: Int) -> Member {
    get {
      precondition(position >= 0 && position < count)
      return storage.unsafelyUnwrapped[position]
    }
    set {
      precondition(position >= 0 && position < count)
      storage.unsafelyUnwrapped[position] = newValue
    }
  }

  mutating func removeAll() {
    if count > Self.largestUnindexed { self = MemberTable() }
    count = 0
    filter = 0
  }

  mutating func append(_ member: Member, in bytes: ByteView) {
    if count == capacity { grow() }
    let key = ShortText(
      ByteBlock(bytes, paddedAt: member.keyStart), count: min(member.keyEnd &- member.keyStart, 15))
    append(member, filterBits: Self.filterBits(key))
    if count > Self.largestUnindexed { indexLastMember(in: bytes) }
  }

  /// Whether a member can be added with no allocation and no hashing.
  @inline(__always) var hasRoom: Bool { count < capacity && count < Self.largestUnindexed }

  /// Appends a member written as `"key":` just before `valueStart`. The table must have room.
  @inline(__always)
  mutating func append(_ key: ShortText, endingBefore valueStart: Int) {
    let keyEnd = valueStart &- 2
    let member = Member(keyStart: keyEnd &- key.count, keyEnd: keyEnd, valueStart: valueStart)
    append(member, filterBits: Self.filterBits(key))
  }

  @inline(__always)
  func mayContain(_ key: ShortText) -> Bool { ~filter & Self.filterBits(key) == 0 }

  @inline(__always)
  private mutating func append(_ member: Member, filterBits: UInt64) {
    precondition(count < capacity)
    storage.unsafelyUnwrapped.advanced(by: count).initialize(to: member)
    count &+= 1
    filter |= filterBits
  }

  /// The position of the first member with this key that has not been replaced.
  @inline(__always)
  func position(of key: ByteView, in bytes: ByteView) -> Int? {
    ~filter & Self.filterBits(key) != 0 ? nil : search(for: key, in: bytes)
  }

  /// The same for a short key, which is compared in registers.
  @inline(__always)
  func position(of key: ShortText, in bytes: ByteView) -> Int? {
    guard mayContain(key) else { return nil }
    guard count <= Self.largestUnindexed else {
      return ByteView.with(bytesOf: key.block.bytes) {
        search(for: $0.slice(0, key.count), in: bytes)
      }
    }
    return (0..<count).first {
      let member = self[$0]
      return member.keyEnd &- member.keyStart == key.count && !member.isReplaced
        && key.isPrefix(of: ByteBlock(bytes, paddedAt: member.keyStart))
    }
  }

  private func search(for key: ByteView, in bytes: ByteView) -> Int? {
    func matches(_ member: Member) -> Bool {
      bytes.slice(member.keyStart, member.keyEnd).equals(key) && !member.isReplaced
    }
    guard let positionsByHash else { return (0..<count).first { matches(self[$0]) } }
    var slot = Self.hash(key)
    while let position = positionsByHash[slot] {
      if matches(self[position]) { return position }
      slot &+= 1
    }
    return nil
  }

  @inline(never)
  private mutating func grow() {
    capacity = max(16, capacity * 2)
    let moved = UnsafeMutablePointer<Member>.allocate(capacity: capacity)
    if let storage {
      moved.moveInitialize(from: storage, count: count)
      storage.deallocate()
    }
    storage = moved
  }

  private mutating func indexLastMember(in bytes: ByteView) {
    let first = positionsByHash == nil ? 0 : count - 1
    var positions = positionsByHash.take() ?? [:]
    for position in first..<count where !self[position].isReplaced {
      let key = bytes.slice(self[position].keyStart, self[position].keyEnd)
      var slot = Self.hash(key)
      while let other = positions[slot],
        !bytes.slice(self[other].keyStart, self[other].keyEnd).equals(key)
      {
        slot &+= 1
      }
      if positions[slot].map({ self[$0].isReplaced }) ?? true { positions[slot] = position }
    }
    positionsByHash = positions
  }

  @inline(__always)
  private static func filterBits(_ key: ByteView) -> UInt64 {
    filterBits(ShortText(ByteBlock(key, paddedAt: 0), count: min(key.count, 15)))
  }

  @inline(__always)
  private static func filterBits(_ key: ShortText) -> UInt64 {
    let mixed = (key.low ^ key.high) &* 0x9E37_79B9_7F4A_7C15
    return 1 &<< (mixed &>> 58) | 1 &<< (mixed &>> 52)
  }

  private static func hash(_ key: ByteView) -> Int {
    var hasher = Hasher()
    hasher.combine(bytes: key.raw)
    return hasher.finalize()
  }
}
