import LarderJSON

/// Some of a segment's ordinals, as a bitmap. A page with none of them is not stored.
struct OrdinalSet {
  private static var wordsInPage: Int { 120 }

  private(set) var words: [UInt64] = []
  private var changedPages: Set<Int> = []

  /// An empty set.
  init() {}

  /// Reads a set that is known to have `count` members.
  init(_ section: IndexEntries.Section, count: Int, in entries: IndexEntries) throws {
    guard count > 0 else { return }
    try entries.scan(section) { name, page in
      guard name.count == 4, case let number = Int(name.load(UInt32.self, at: 0).bigEndian),
        number * Self.wordsInPage >= words.count, page.count == 8 * Self.wordsInPage
      else { throw entries.damage }
      words += repeatElement(0, count: number * Self.wordsInPage - words.count)
      for word in 0..<Self.wordsInPage {
        words.append(page.load(UInt64.self, at: 8 * word).littleEndian)
      }
      return true
    }
    guard words.reduce(0, { $0 + $1.nonzeroBitCount }) == count else { throw entries.damage }
  }

  init(deletedFrom segment: Segment, in entries: IndexEntries) throws {
    try self.init(
      segment.section(Segment.Part.deleted), count: segment.deleted.documents, in: entries)
  }

  var isEmpty: Bool { words.isEmpty }

  func contains(_ ordinal: Int) -> Bool {
    ordinal &>> 6 < words.count && words[ordinal &>> 6] &>> UInt64(ordinal & 63) & 1 == 1
  }

  mutating func insert(_ ordinal: Int) {
    let page = ordinal / 64 / Self.wordsInPage
    words += repeatElement(0, count: max(0, (page + 1) * Self.wordsInPage - words.count))
    words[ordinal / 64] |= 1 << UInt64(ordinal % 64)
    changedPages.insert(page)
  }

  /// Visits its members that are not in `other`, in order.
  func forEach(notIn other: OrdinalSet, _ body: (Int) throws -> Void) rethrows {
    for (position, word) in words.enumerated() {
      var rest = word & ~(position < other.words.count ? other.words[position] : 0)
      while rest != 0 {
        try body(64 * position + rest.trailingZeroBitCount)
        rest &= rest - 1
      }
    }
  }

  /// Stores the pages that `insert` has changed.
  func storeChanges(at section: IndexEntries.Section, in entries: IndexEntries) throws {
    try store(changedPages.sorted(), at: section, in: entries)
  }

  func storeCopy(at section: IndexEntries.Section, in entries: IndexEntries) throws {
    try store(Array(0..<words.count / Self.wordsInPage), at: section, in: entries)
  }

  private func store(_ pages: [Int], at section: IndexEntries.Section, in entries: IndexEntries)
    throws
  {
    var bytes = ByteBuffer()
    for page in pages {
      bytes.truncate()
      for word in words[(page * Self.wordsInPage)...].prefix(Self.wordsInPage) {
        bytes.append(bytesOf: word.littleEndian)
      }
      try entries.put(bytes.view, asPage: page, in: section)
    }
  }
}
