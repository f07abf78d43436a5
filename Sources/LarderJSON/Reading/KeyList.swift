/// The keys that a type reads, by position, in a hash table.
///
/// Invariant: the storage is never freed, so a list is made once for each type. That keeps it plain
/// data, which costs no reference counting. `buckets` has `bucketCount` elements, and each of those
/// and each `next` is an index into `entries`, or negative.
@usableFromInline
package struct KeyList: @unchecked Sendable {
  private struct Entry {
    /// The first bytes of the name, and which lanes they fill.
    let start: ByteBlock
    let lanes: UInt32
    /// The next entry in the same bucket.
    let next: Int32
    let name: ByteView
  }

  /// How far the search of one object has come.
  @usableFromInline
  package struct Progress {
    /// Whether the cursor is after a member, and not at the opening brace.
    @usableFromInline var hasBegun: Bool
    /// One bit for each position that has been met, since of a repeated key the first counts.
    @usableFromInline var seen: UInt64
    @usableFromInline var seenBeyond64: SIMD4<UInt64>

    /// `seen` has the bits of those that have been passed already.
    @inlinable
    package init(seen: UInt64) {
      (self.seen, hasBegun, seenBeyond64) = (seen, seen != 0, SIMD4())
    }

    @inline(__always)
    fileprivate mutating func begin() -> Bool {
      defer { hasBegun = true }
      return !hasBegun
    }

    @inline(__always)
    fileprivate mutating func isNew(_ position: Int) -> Bool {
      let bit: UInt64 = 1 &<< UInt64(truncatingIfNeeded: position)
      if _fastPath(position < 64) {
        defer { seen |= bit }
        return seen & bit == 0
      }
      defer { seenBeyond64[position &>> 6] |= bit }
      return seenBeyond64[position &>> 6] & bit == 0
    }
  }

  private static var bucketCount: Int { 128 }

  private let entries: UnsafePointer<Entry>
  private let buckets: UnsafePointer<Int32>

  /// An empty name is never matched.
  package init(_ names: [StaticString]) {
    let entries = UnsafeMutablePointer<Entry>.allocate(capacity: names.count)
    let buckets = UnsafeMutablePointer<Int32>.allocate(capacity: Self.bucketCount)
    buckets.initialize(repeating: -1, count: Self.bucketCount)
    for (position, name) in names.map(ByteView.init).enumerated().reversed() where !name.isEmpty {
      let bucket = buckets + Self.bucket(of: name)
      (entries + position).initialize(
        to: Entry(
          start: ByteBlock(name, paddedAt: 0), lanes: 1 << min(name.count, 16) - 1,
          next: bucket.pointee, name: name))
      bucket.pointee = Int32(position)
    }
    (self.entries, self.buckets) = (UnsafePointer(entries), UnsafePointer(buckets))
  }

  /// Moves to the value of the next member whose key is in the list and has not been met.
  ///
  /// - Returns: The key's position; nil, with the cursor after the object, if there is none.
  @usableFromInline
  package func nextKnownMember(in reader: inout JSONReader, _ progress: inout Progress) throws
    -> Int?
  {
    // This takes the usual member and the usual end with no call, and leaves anything else as it was.
    var index = reader.offset
    if reader.current == .newline, let end = reader.endOfIndentation(from: index) { index = end }
    let separator = reader.byte(at: index)
    if separator == .closeBrace && progress.hasBegun {
      (reader.offset, reader.depth) = (index &+ 1, reader.depth &- 1)
      return nil
    }
    guard
      progress.hasBegun
        ? separator == .comma : separator == .openBrace && reader.depth < JSONReader.maximumDepth,
      let (position, valueStart) = plainMember(at: index &+ 1, in: reader), position < 64,
      progress.isNew(position)
    else { return try searchForMember(in: &reader, &progress) }
    if progress.begin() { reader.depth &+= 1 }
    reader.offset = valueStart
    return position
  }

  /// The position of a known key of up to 16 plain bytes, which may be indented, and its value's start.
  @inline(__always)
  private func plainMember(at index: Int, in reader: JSONReader) -> (Int, valueStart: Int)? {
    guard
      let quote = reader.byte(at: index) == .quote ? index : reader.endOfIndentation(from: index),
      let block = ByteBlock(reader.input, at: quote &+ 1, ifRoomFor: 20)
    else { return nil }
    let (name, length) = (reader.input.base + quote + 1, block.endOfPlainText)
    let gap = name[length &+ 2] == .space ? 3 : 2
    guard length > 0, name[-1] == .quote, name[length] == .quote, name[length &+ 1] == .colon,
      name[length &+ gap] > .space
    else { return nil }
    return position(of: ByteView(base: name, count: length)) {
      $0.start.equals(block).bits & $0.lanes == $0.lanes
    }.map { ($0, quote &+ 1 &+ length &+ gap) }
  }

  @inline(never)
  private func searchForMember(in reader: inout JSONReader, _ progress: inout Progress) throws
    -> Int?
  {
    while try progress.begin() ? reader.beginObject() : reader.nextMember() {
      if let position = try match(&reader), progress.isNew(position) { return position }
      try reader.skipValue()
    }
    return nil
  }

  /// Reads the key at the cursor, and returns its position.
  @inline(__always)
  package func match(_ reader: inout JSONReader) throws(JSONReadError) -> Int? {
    try reader.readKey().withBytes { name in
      name.isEmpty ? nil : position(of: name) { $0.name.equals(name) }
    }
  }

  @inline(__always)
  private func position(of name: ByteView, matching matches: (Entry) -> Bool) -> Int? {
    var position = Int(buckets[Self.bucket(of: name)])
    while position >= 0 {
      let entry = entries[position]
      if entry.name.count == name.count && matches(entry) { return position }
      position = Int(entry.next)
    }
    return nil
  }

  /// `name` must not be empty.
  @inline(__always)
  private static func bucket(of name: ByteView) -> Int {
    let (first, last) = (Int(name.base[0]), Int(name.base[name.count &- 1]))
    return (first &* 5 &+ last &+ name.count &* 24) & (bucketCount &- 1)
  }
}
