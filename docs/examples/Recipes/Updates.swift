import Foundation
import Larder

func updates(_ store: DocumentStore) throws {
  let changed = try store.write { tx in
    try tx.update(Film.where(\.year < 1960), .set(\.isClassic, true), .increment(\.views))
  }
  check(changed, "1")
  check(
    try store.read { try $0.fetch(Film.where(\.isClassic == true).select(\.id, \.views)) },
    "[(1, 1)]")

  let film = try store.write { tx in
    try tx.update(Film.self, id: 7) { $0.genres.append("Mystery") }
  }
  check(film.genres, #"["Drama", "Mystery"]"#)
  check(try store.read { try $0.count(Film.where(.contains(\.genres, "Mystery"))) }, "1")

  let ofUser = Rating.where(\.userID == 1 && \.filmID == 2)
  let old = try store.read { try $0.first(ofUser) }
  let rating = try store.write { tx in
    try tx.upsert(Rating(filmID: 2, userID: 1, stars: 4), on: \.userID, \.filmID)
  }
  precondition(rating.id == old?.id)
  check(try store.read { try $0.fetch(ofUser.select(\.stars)) }, "[4]")
}

func person(named name: String, in store: DocumentStore) throws -> Person {
  try store.write { tx in
    try tx.first(Person.where(\.name == name), orInsert: Person(name: name))
  }
}

func getOrCreate(_ store: DocumentStore) throws {
  let ids = try ["Ann", "Di", "Di"].map { try person(named: $0, in: store).id }
  precondition(ids[0] != ids[1] && ids[1] == ids[2])
  check(try store.read { try $0.count(Person.all) }, "4")
}
