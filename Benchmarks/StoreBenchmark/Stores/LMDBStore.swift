import BenchmarkHarness
import Foundation

/// LMDB by hand: documents under their ids, and an entry in each of two indexes.
///
/// It appends where keys rise, and sorts a write's index entries before they go in.
final class LMDBStore: MemberStore {
  enum Variant {
    /// The limit: documents are encoded beforehand, and a read touches only the two ends of one.
    case raw
    /// As `raw`, but each entry goes in with its document, and nothing is appended.
    case rawUnsorted
    case foundation
  }

  let name: String
  let folder: Folder = Folder()
  private let variant: Variant
  private let coder: FoundationCoder = FoundationCoder()
  private var environment: LMDBEnvironment

  init(_ variant: Variant) throws {
    self.variant = variant
    name = variant == .foundation ? Name.foundation : variant == .raw ? Name.raw : Name.rawUnsorted
    environment = try LMDBEnvironment(path: folder.emptied())
  }

  func reset() throws { environment = try LMDBEnvironment(path: folder.emptied()) }

  func prepare(_ batch: Batch) {
    if variant == .foundation { _ = batch.plain } else { _ = batch.encoded }
  }

  func insert(_ batch: Batch, _ range: Range<Int>) throws {
    try environment.write { documents, entries in
      var added: [IndexEntry] = []
      added.reserveCapacity(variant == .rawUnsorted ? 2 : range.count * 2)
      var rises = variant != .rawUnsorted
      try forEachDocument(in: batch, range) { position, json in
        try documents.insert(batch.members[position].id.uuid, json, rises: &rises)
        let new = MemberEntries(batch.members[position])
        added.append(new.team)
        added.append(new.joined)
        guard variant == .rawUnsorted else { return }
        try add(added, to: entries, rising: false)
        added.removeAll(keepingCapacity: true)
      }
      added.sort()
      try add(added, to: entries, rising: true)
    }
  }

  func update(_ batch: Batch, from old: Batch) throws {
    try environment.write { documents, entries in
      var (added, removed) = ([IndexEntry](), [IndexEntry]())
      try forEachDocument(in: batch, 0..<batch.count) { position, json in
        let before = try find(old.members[position], with: documents)
        let after = MemberEntries(batch.members[position])
        try documents.replace(batch.members[position].id.uuid, json)
        if before.team != after.team {
          removed.append(before.team)
          added.append(after.team)
        }
        if before.joined != after.joined {
          removed.append(before.joined)
          added.append(after.joined)
        }
      }
      try remove(removed.sorted(), from: entries)
      try add(added.sorted(), to: entries, rising: true)
    }
  }

  func delete(_ batch: Batch) throws {
    try environment.write { documents, entries in
      var removed: [IndexEntry] = []
      for member in batch.members {
        let before = try find(member, with: documents)
        try documents.delete()
        removed.append(before.team)
        removed.append(before.joined)
      }
      try remove(removed.sorted(), from: entries)
    }
  }

  func makeReader() throws -> any MemberReader {
    LMDBReader(try LMDBEnvironment.Snapshots(environment), decodes: variant == .foundation)
  }

  private func forEachDocument(
    in batch: Batch, _ range: Range<Int>, _ body: (Int, UnsafeRawBufferPointer) throws -> Void
  ) throws {
    if variant == .foundation {
      for at in range { try coder.encode(batch.plain[at]).withUnsafeBytes { try body(at, $0) } }
      return
    }
    let (bytes, offsets) = batch.encoded
    try bytes.withUnsafeBytes { bytes in
      for at in range { try body(at, .init(rebasing: bytes[offsets[at]..<offsets[at + 1]])) }
    }
  }

  /// Moves the cursor to a stored member, and returns the entries that it has now.
  private func find(_ member: borrowing Member, with documents: LMDBCursor) throws -> MemberEntries
  {
    let json = try documents.find(member.id.uuid)
    guard variant == .foundation else { return MemberEntries(member) }
    let stored = try coder.decode(json)
    return MemberEntries(id: stored.id, team: stored.team, joined: stored.joined)
  }

  private func add(_ list: [IndexEntry], to entries: LMDBCursor, rising: Bool) throws {
    var rises = rising
    for entry in list { try entries.insert(entry, .init(start: nil, count: 0), rises: &rises) }
  }

  private func remove(_ list: [IndexEntry], from entries: LMDBCursor) throws {
    for entry in list {
      _ = try entries.find(entry)
      try entries.delete()
    }
  }
}
