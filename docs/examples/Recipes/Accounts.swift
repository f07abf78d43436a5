import Foundation
import Larder

@Model struct Account {
  var email: String
  var deletedAt: Date?

  static let schema: Schema<Account> = [.unique(\.email).ignoringCase().where(\.deletedAt == nil)]
  static var live: Query<Account> { Account.where(\.deletedAt == nil) }
}

func account(for email: String, in store: DocumentStore) throws -> Account? {
  try store.read { tx in try tx.first(Account.live.where(.equals(\.email, email, .ignoringCase))) }
}

func close(_ id: UUID, in store: DocumentStore) throws {
  _ = try store.write { tx in try tx.update(Account.self, id: id) { $0.deletedAt = Date() } }
}

func purge(closedBefore date: Date, in store: DocumentStore) throws -> Int {
  try store.write { tx in try tx.delete(Account.where(\.deletedAt < date)) }
}

func softDelete() throws {
  let store = try DocumentStore.temporary(for: Account.self)
  func isRefused(_ body: () throws -> Void) throws -> Bool {
    do { try body() } catch StoreError.Code.uniqueViolation { return true }
    return false
  }
  let (first, second) = (Account(email: "Ann@Example.com"), Account(email: "ann@example.com"))
  try store.write { try $0.insert(first) }
  check(try isRefused { try store.write { try $0.insert(second) } }, "true")
  check(try account(for: "ANN@example.com", in: store)?.id == first.id, "true")

  let hasEmail: Filter<Account> = .equals(\.email, "ann@example.com", .ignoringCase)
  check(try store.read { try $0.explain(Account.live.where(hasEmail)) }.hasPrefix("index"), "true")
  check(try store.read { try $0.explain(Account.where(hasEmail)) }, "scan")

  try close(first.id, in: store)
  check(try account(for: first.email, in: store) == nil, "true")
  try store.write { try $0.insert(second) }
  let reopening = try isRefused {
    _ = try store.write { try $0.update(Account.self, id: first.id) { $0.deletedAt = nil } }
  }
  check(reopening, "true")
  check(try purge(closedBefore: Date() + 1, in: store), "1")
}
