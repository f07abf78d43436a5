import Foundation

/// A key in `LMDBStore`'s indexes: the index's number and the value, big-endian, and then the id.
struct IndexEntry: BitwiseCopyable, Comparable {
  private var words: (UInt64, UInt64, UInt64)

  init(index: UInt64, value: Int, id: UUID) {
    let halves = unsafeBitCast(id.uuid, to: (UInt64, UInt64).self)
    words = ((index << 56 | UInt64(value)).bigEndian, halves.0, halves.1)
  }

  var id: uuid_t { unsafeBitCast((words.1, words.2), to: uuid_t.self) }

  func hasValue(of other: IndexEntry) -> Bool { words.0 == other.words.0 }

  static func == (left: IndexEntry, right: IndexEntry) -> Bool { left.words == right.words }

  static func < (left: IndexEntry, right: IndexEntry) -> Bool {
    (left.words.0.bigEndian, left.words.1.bigEndian, left.words.2.bigEndian)
      < (right.words.0.bigEndian, right.words.1.bigEndian, right.words.2.bigEndian)
  }
}

/// The two entries of one member.
struct MemberEntries {
  let team: IndexEntry
  let joined: IndexEntry

  init(id: UUID, team: Int, joined: Date) {
    self.team = IndexEntry(index: 0, value: team, id: id)
    self.joined = IndexEntry(index: 1, value: Int(joined.timeIntervalSince1970), id: id)
  }

  init(_ member: borrowing Member) {
    self.init(id: member.id, team: member.team, joined: member.joined)
  }
}
