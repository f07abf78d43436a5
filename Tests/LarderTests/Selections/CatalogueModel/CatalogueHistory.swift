import Foundation
import Larder
import TestSupport
import Testing

/// Makes random changes to a catalogue, and keeps what it should hold after them.
final class CatalogueHistory<C: Catalogue> {
  private struct Refusal: Error {}

  private var rows: CatalogueRows = CatalogueRows()
  private var random: SeededGenerator
  /// In no order, so that new models fall among the old.
  private var unusedIDs: [Int]
  private let fields: CatalogueFields<C> = C.fields

  init(seed: UInt64) {
    random = SeededGenerator(seed: seed)
    unusedIDs = Array(1...999).shuffled(using: &random)
  }

  func questions() -> RandomQuestions<C> { RandomQuestions(about: rows, seed: random.next()) }

  func fill(_ writer: borrowing some CatalogueWriter & ~Copyable) throws {
    for _ in 0..<16 { try putPerson(nil, writer) }
    for _ in 0..<24 { try putFilm(nil, writer) }
    for _ in 0..<70 { try upsertRating(writer) }
  }

  func change(_ writer: borrowing some CatalogueWriter & ~Copyable, count: Int) throws {
    for _ in 0..<count {
      switch random.int(0...11) {
      case 0: try putPerson(random.oneIn(2) ? nil : anyID(of: rows.people), writer)
      case 1, 2: try putFilm(random.oneIn(2) ? nil : anyID(of: rows.films), writer)
      case 3...5: try upsertRating(writer)
      case 6, 7: try delete(writer)
      case 8...10: try updateByQuery(writer)
      default: try failToUpdate(writer)
      }
    }
  }

  /// A transaction judges unique rules when the update ends, and goes on.
  func failToRepeatAKey(_ tx: borrowing WriteTransaction) throws {
    let test = questions().ratings(depth: 1)
    guard test.ids.count > 1 else { return }
    expectError(.uniqueViolation) {
      try tx.update(C.Rating.where(test.filter), .set(fields.user, 99), .set(fields.slot, 99))
    }
  }

  private func anyID<Row>(of table: [Int: Row]) -> Int? {
    table.keys.sorted().randomElement(using: &random)
  }

  /// Edits the model with this id, or with nil inserts one.
  private func put<M: Model>(
    _ id: Int?, orInsert new: @autoclosure () -> M,
    _ writer: borrowing some CatalogueWriter & ~Copyable,
    _ assign: (inout M) -> Void
  ) throws where M.ID == Int {
    guard let id else {
      var model = new()
      assign(&model)
      return try writer.insert(model)
    }
    _ = try writer.update(M.self, id: id, assign)
  }

  private func putPerson(_ id: Int?, _ writer: borrowing some CatalogueWriter & ~Copyable) throws {
    let row = CatalogueRows.Person(id: id ?? unusedIDs.removeLast(), using: &random)
    rows.people[row.id] = row
    try put(id, orInsert: C.person(id: row.id), writer) {
      $0[keyPath: fields.name] = row.name
      $0[keyPath: fields.age] = row.age
    }
  }

  private func putFilm(_ id: Int?, _ writer: borrowing some CatalogueWriter & ~Copyable) throws {
    let row = CatalogueRows.Film(
      id: id ?? unusedIDs.removeLast(), people: rows.people.keys.sorted(), using: &random)
    rows.films[row.id] = row
    let director = try writer.get(C.Person.self, id: row.director ?? 0)
    let cast = try writer.get(C.Person.self, ids: row.cast)
    try put(id, orInsert: C.film(id: row.id), writer) {
      $0[keyPath: fields.title] = row.title
      $0[keyPath: fields.year] = row.year
      $0[keyPath: fields.genres] = row.genres
      $0[keyPath: fields.price] = row.price
      C.relate(&$0, director: director, cast: cast)
    }
  }

  private func upsertRating(_ writer: borrowing some CatalogueWriter & ~Copyable) throws {
    var row = CatalogueRows.Rating(
      id: unusedIDs.removeLast(), films: rows.films.keys.sorted(), using: &random)
    var rating = C.rating(id: row.id)
    rating[keyPath: fields.user] = row.user
    rating[keyPath: fields.slot] = row.slot
    rating[keyPath: fields.stars] = row.stars
    rating[keyPath: fields.note] = row.note
    C.relate(&rating, film: try writer.get(C.Film.self, id: row.film ?? 0))
    row.id = rows.ratings.values.first { $0.user == row.user && $0.slot == row.slot }?.id ?? row.id
    rows.ratings[row.id] = row
    let stored = try writer.upsert(rating, on: fields.user, fields.slot)
    #expect(stored.id == row.id)
  }

  private func delete(_ writer: borrowing some CatalogueWriter & ~Copyable) throws {
    var existed = true
    if random.oneIn(3), let id = anyID(of: rows.people) {
      existed = try writer.delete(C.Person.self, id: id)
      rows.people[id] = nil
      for film in rows.films(directedBy: id) where C.hasLinks { rows.films[film]?.director = nil }
      for film in rows.films(with: id) where C.hasLinks {
        rows.films[film]?.cast.removeAll { $0 == id }
      }
    } else if random.oneIn(2), let id = anyID(of: rows.films) {
      existed = try writer.delete(C.Film.self, id: id)
      rows.films[id] = nil
      for rating in rows.ratings(ofFilm: id) where C.hasLinks { rows.ratings[rating] = nil }
    } else if let id = anyID(of: rows.ratings) {
      existed = try writer.delete(C.Rating.self, id: id)
      rows.ratings[id] = nil
    }
    #expect(existed)
  }

  private func updateByQuery(_ writer: borrowing some CatalogueWriter & ~Copyable) throws {
    let questions = questions()
    let (word, changed, expected, text): (String, Int, Int, String)
    word = random.pick(CatalogueRows.words)
    switch random.int(0...2) {
    case 0:
      let listing = questions.listing(
        of: questions.subjects.people, passing: questions.people(depth: 2), windowOdds: 2)
      changed = try writer.update(listing.query, [.increment(fields.age)])
      (expected, text) = (listing.ids.count, listing.text)
      for id in listing.ids {
        let age = rows.people[id]?.age ?? 0
        rows.people[id]?.age = age + 1
      }
    case 1:
      let listing = questions.listing(
        of: questions.subjects.films, passing: questions.films(depth: 2), windowOdds: 2)
      let tenth = Decimal(1) / 10
      changed = try writer.update(
        listing.query,
        [
          .increment(fields.year, by: -1), .increment(fields.price, by: tenth),
          .set(fields.title, word),
        ])
      (expected, text) = (listing.ids.count, listing.text)
      for id in listing.ids {
        rows.films[id]?.year -= 1
        rows.films[id]?.price += tenth
        rows.films[id]?.title = word
      }
    default:
      let listing = questions.listing(
        of: questions.subjects.ratings, passing: questions.ratings(depth: 2), windowOdds: 2)
      let note = random.oneIn(2) ? nil : word
      changed = try writer.update(listing.query, [.set(fields.note, note)])
      (expected, text) = (listing.ids.count { rows.ratings[$0]?.note != note }, listing.text)
      for id in listing.ids { rows.ratings[id]?.note = note }
    }
    #expect(changed == expected, "\(text)")
  }

  private func failToUpdate(_ writer: borrowing some CatalogueWriter & ~Copyable) throws {
    // Only five stars overflow, so some ratings have changed by then.
    let test = questions().ratings(depth: 1)
    if test.ids.contains(where: { rows.ratings[$0]?.stars == 5 }) {
      expectError(.limitExceeded) {
        try writer.update(
          C.Rating.where(test.filter),
          [.set(fields.note, "lost"), .increment(fields.stars, by: .max - 4)])
      }
    }
    guard let id = anyID(of: rows.films) else { return }
    #expect(throws: Refusal.self) {
      try writer.update(C.Film.self, id: id) {
        $0[keyPath: fields.year] = 0
        C.relate(&$0, director: nil, cast: [])
        throw Refusal()
      }
    }
  }
}
