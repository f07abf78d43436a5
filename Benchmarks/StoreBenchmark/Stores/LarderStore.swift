import BenchmarkHarness
import Foundation
import Larder

/// Larder, through its public API and with its default settings.
final class LarderStore<M: MemberForm>: MemberStore, MemberReader {
  let name: String
  let folder: Folder = Folder()
  private(set) var store: DocumentStore
  private let models: (Batch) -> [M]
  private let query: (_ team: Int) -> Query<M>

  private init(_ name: String, models: @escaping (Batch) -> [M], query: @escaping (Int) -> Query<M>)
    throws
  {
    (self.name, self.models, self.query) = (name, models, query)
    store = try DocumentStore(path: folder.emptied() + "/store", for: M.self)
  }

  static func macro() throws -> LarderStore where M == Member {
    try LarderStore(Name.model, models: \.members) { Member.where(\.team == $0) }
  }

  static func plain() throws -> LarderStore where M == PlainMember {
    try LarderStore(Name.codable, models: \.plain) { PlainMember.where(\.team == $0) }
  }

  func reset() throws {
    store.close()
    store = try DocumentStore(path: folder.emptied() + "/store", for: M.self)
  }

  func prepare(_ batch: Batch) { _ = models(batch) }

  // The peers' code is written for one type, and so is a program's.
  @specialized(where M == Member) @specialized(where M == PlainMember)
  func insert(_ batch: Batch, _ range: Range<Int>) throws {
    try store.write { tx in for model in models(batch)[range] { try tx.insert(model) } }
  }

  func update(_ batch: Batch, from old: Batch) throws {
    try store.write { tx in for model in models(batch) { try tx.update(model) } }
  }

  func delete(_ batch: Batch) throws {
    try store.write { tx in for member in batch.members { try tx.delete(M.self, id: member.id) } }
  }

  func makeReader() -> any MemberReader { self }

  @specialized(where M == Member) @specialized(where M == PlainMember)
  func get(_ id: UUID, into checksum: inout Checksum) throws {
    if let model = try store.read({ try $0.get(M.self, id: id) }) { checksum.add(model) }
  }

  @specialized(where M == Member) @specialized(where M == PlainMember)
  func scan(into checksum: inout Checksum) throws {
    try store.read { tx in try tx.forEach(M.self) { checksum.add($0) } }
  }

  @specialized(where M == Member) @specialized(where M == PlainMember)
  func lookUp(team: Int, into checksum: inout Checksum) throws {
    try store.read { tx in try tx.forEach(query(team)) { checksum.add($0) } }
  }
}
