import Foundation
import Larder

@Model struct Session {
  @Attribute(.unique) var token: String
  @Attribute(.expiry) var ends: Date
}

@Model struct Customer {
  var id: Int
  var fullName: String
  @Attribute(.link(to: Address.self)) var addressID: UUID?
}

@Model struct Address {
  var city: String
}

func groupCommit(_ store: DocumentStore) async throws {
  try await withThrowingTaskGroup { group in
    for number in 1...64 {
      group.addTask { try await store.write { tx in try tx.insert(Shelf(id: number)) } }
    }
    try await group.waitForAll()
  }
  let count = try await store.read { tx in try tx.count(Shelf.self) }
  precondition(count == 64)
}

func observing(_ store: DocumentStore) async throws {
  for try await novels in store.observe(Novel.where(\.year >= 2000).limit(10)) {
    print(novels.map(\.title))
    guard novels.isEmpty else { break }
    try await store.write { tx in try tx.insert(Novel(title: "Gifts", isbn: "1", year: 2004)) }
  }
}

func following(_ store: DocumentStore) async throws {
  let writer = Task {
    for isbn in 2... {
      try await store.write { tx in
        try tx.insert(Novel(title: "Voices", isbn: "\(isbn)", year: 2006))
      }
    }
  }
  defer { writer.cancel() }
  let (novels, position) = try await store.read { tx in
    (try tx.fetch(Novel.self), try tx.changePosition())
  }
  var titles = Dictionary(uniqueKeysWithValues: novels.map { ($0.id, $0.title) })
  for try await change in store.changes(since: position) {
    guard let id = change.id(of: Novel.self) else { continue }
    titles[id] = try await store.read { tx in try tx.get(Novel.self, id: id)?.title }
    break
  }
  precondition(titles.count == novels.count + 1)
}

func migrating() throws {
  try #"[{"id":1,"name":"Ged","address":{"city":"Gont"}}]"#.write(
    toFile: "Person.json", atomically: true, encoding: .utf8)
  try DocumentStore(path: "shop.larder", for: []).load(from: URL(filePath: "Person.json"))

  let migrations = [
    Migration("Call people customers") { store in
      try store.renameCollection("Person", to: "Customer")
      try store.renameField("name", to: "fullName", in: "Customer")
    },
    Migration("Split off addresses") { store in
      try store.transform("Customer") { customer in
        guard let address = customer.removeValue(forKey: "address") else { return }
        customer["addressID"] = try store.insert(address, into: "Address")["id"]
      }
    },
  ]
  let store = try DocumentStore(path: "shop.larder", for: Customer.self, migrations: migrations)
  let (customers, addresses) = try store.read {
    try ($0.fetch(Customer.self), $0.fetch(Address.self))
  }
  precondition(customers[0].fullName == "Ged" && customers[0].addressID == addresses[0].id)
}

func expiring() throws {
  let store = try DocumentStore.temporary(for: Session.self)
  try store.write { tx in try tx.insert(Session(token: "old", ends: .now - 1)) }
  let count = try store.read { tx in try tx.count(Session.self) }
  precondition(count == 0)
}

func watching() throws {
  var options = DocumentStore.Options()
  options.slowThreshold = .milliseconds(50)
  options.onSlowOperation = { print("slow: \($0)") }
  let store = try DocumentStore(path: "library.larder", for: Novel.self, options: options)
  let writesPerCommit = Double(store.metrics.writes) / Double(max(1, store.metrics.commits))
  precondition(writesPerCommit == 0)
}

func testing() throws {
  let store = try DocumentStore.temporary(for: Novel.self)
  try transactions(store)
}

func seeding() throws {
  try #"[{"token":"a","ends":4000000000}]"#.write(
    toFile: "sessions.json", atomically: true, encoding: .utf8)
  let store = try DocumentStore.temporary(for: Session.self)
  try store.seed(Session.self, from: URL(filePath: "sessions.json"), epoch: .secondsSince2001)
  let sessions = try store.read { tx in try tx.fetch(Session.self) }
  precondition(sessions.map(\.ends.timeIntervalSinceReferenceDate) == [4e9])
}
