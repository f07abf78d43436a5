import LarderEngine
import LarderJSON

/// One index's part of the entries table. A key is the index's prefix, a section, and a name within that.
final class IndexEntries {
  struct Section {
    /// A segment's number, or zero for what belongs to the whole index.
    let group: Int
    let part: Unicode.Scalar
    /// Whether each value ends with a hash, which a read checks.
    var isSealed: Bool = true
  }

  private static var sectionLength: Int { 13 }

  let collection: DocumentCollection
  let reader: DocumentReader
  private let prefix: UInt32
  private var key: ByteBuffer = ByteBuffer()
  private var seal: Seal = Seal()

  init(of index: IndexDefinition, of collection: DocumentCollection, in reader: DocumentReader) {
    (prefix, self.collection, self.reader) = (index.prefix, collection, reader)
  }

  /// The error for entries that are not what was written.
  var damage: StoreError { collection.damagedIndex("has a page that is damaged or missing") }

  /// A view that this hands out dies at the transaction's next write.
  func value(named name: ByteView = .empty, in section: Section) throws -> ByteView? {
    let key = key(for: name, in: section)
    return try reader.storage.value(for: key, in: .entries).map {
      try open($0, at: key, in: section)
    }
  }

  /// A numbered value that must be there.
  func page(_ number: Int, in section: Section) throws -> ByteView {
    guard let page = try Self.naming(number, { try value(named: $0, in: section) }) else {
      throw damage
    }
    return page
  }

  func put(_ value: ByteView, named name: ByteView = .empty, in section: Section) throws {
    let key = key(for: name, in: section)
    if section.isSealed {
      try seal.put(value, for: key, in: .entries, of: reader.storage)
    } else {
      try reader.storage.put(value, for: key, in: .entries, overwriting: true)
    }
  }

  func put(_ value: ByteView, asPage number: Int, in section: Section) throws {
    try Self.naming(number) { try put(value, named: $0, in: section) }
  }

  func delete(named name: ByteView, in section: Section) throws {
    try reader.storage.delete(key(for: name, in: section), in: .entries)
  }

  /// Visits a section's values in the order of their names until `body` returns false. It must not write.
  func scan(
    _ section: Section, from first: ByteView = .empty,
    _ body: (_ name: ByteView, _ value: ByteView) throws -> Bool
  ) throws {
    try key(for: first, in: section).array.withView { start in
      try reader.storage.scan(.entries, prefix: start.slice(0, Self.sectionLength), from: start) {
        try body($0.slice(Self.sectionLength, $0.count), open($1, at: $0, in: section))
      }
    }
  }

  /// Deletes up to `limit` of a group's values, and returns how many.
  func deleteSome(ofGroup group: Int, upTo limit: Int) throws -> Int {
    var keys = KeyBatch()
    let start = key(for: .empty, in: Section(group: group, part: "\0"))
    try reader.storage.scan(.entries, prefix: start.slice(0, Self.sectionLength - 1)) { key, _ in
      keys.append(key)
      return keys.count < limit
    }
    for position in 0..<keys.count { try reader.storage.delete(keys[position], in: .entries) }
    return keys.count
  }

  /// The groups that have any value.
  func groups() throws -> Set<Int> {
    var groups: Set<Int> = []
    try ByteView.with(bytesOf: prefix.bigEndian) { prefix in
      try reader.storage.scan(.entries, prefix: prefix) { key, _ in
        groups.insert(key.count < Self.sectionLength ? -1 : key.load(Int.self, at: 4).bigEndian)
        return true
      }
    }
    return groups
  }

  /// Lends the name of a numbered value.
  static func naming<Result>(_ number: Int, _ body: (ByteView) throws -> Result) rethrows -> Result
  {
    try ByteView.with(bytesOf: UInt32(truncatingIfNeeded: number).bigEndian, body)
  }

  /// Lends the name of a value that belongs to one document.
  static func naming<Result>(_ key: DocumentKey, _ body: (ByteView) throws -> Result) rethrows
    -> Result
  {
    try ByteView.with(bytesOf: (key.high.bigEndian, key.low.bigEndian), body)
  }

  private func key(for name: ByteView, in section: Section) -> ByteView {
    key.truncate()
    key.append(bytesOf: prefix.bigEndian)
    key.append(bytesOf: section.group.bigEndian)
    key.append(UInt8(truncatingIfNeeded: section.part.value))
    key.append(name)
    return key.view
  }

  private func open(_ value: ByteView, at key: ByteView, in section: Section) throws -> ByteView {
    guard section.isSealed else { return value }
    guard let contents = Seal.open(value, key: key)?.contents else { throw damage }
    return contents
  }
}
