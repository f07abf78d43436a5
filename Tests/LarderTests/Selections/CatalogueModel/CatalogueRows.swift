import Foundation
import TestSupport

/// What a catalogue should hold, and where its links lead, with no store involved.
struct CatalogueRows {
  struct Person {
    var id: Int
    var name: String
    var age: Int?

    init(id: Int, using random: inout SeededGenerator) {
      (self.id, name) = (id, random.pick(words))
      age = random.oneIn(4) ? nil : random.int(20...26)
    }
  }

  struct Film {
    var id: Int
    var title: String
    var year: Int
    var genres: [String]
    var price: Decimal
    var director: Int?
    var cast: [Int]

    init(id: Int, people: [Int], using random: inout SeededGenerator) {
      (self.id, title, year) = (id, random.pick(words), random.int(1998...2006))
      genres = random.array(0...3) { $0.pick(CatalogueRows.genres) }
      price = Decimal(random.int(-3...12)) / 10
      director = random.oneIn(4) ? nil : people.randomElement(using: &random)
      cast = Array(people.shuffled(using: &random).prefix(random.int(0...3)))
    }
  }

  /// No two have the same user and slot.
  struct Rating {
    var id: Int
    var user: Int
    var slot: Int
    var stars: Int
    var note: String?
    var film: Int?

    init(id: Int, films: [Int], using random: inout SeededGenerator) {
      (self.id, user, slot, stars) = (id, random.int(1...10), random.int(1...12), random.int(1...5))
      note = random.oneIn(2) ? nil : random.pick(words)
      film = random.oneIn(6) ? nil : films.randomElement(using: &random)
    }
  }

  static let words: [String] = ["", "Ann", "ann", "ANNA", "Bo", "bob", "Maße", "MASSE", "Zed"]
  static let genres: [String] = ["Drama", "drama", "Horror", "Noir", "Western"]

  var people: [Int: Person] = [:]
  var films: [Int: Film] = [:]
  var ratings: [Int: Rating] = [:]

  /// Case folding, for the letters that `words` has.
  static func folded(_ text: String) -> String { text.lowercased().replacing("ß", with: "ss") }

  func film(ofRating id: Int) -> [Int] { existing([ratings[id]?.film], in: films) }
  func director(ofFilm id: Int) -> [Int] { existing([films[id]?.director], in: people) }
  func cast(ofFilm id: Int) -> [Int] { existing(films[id]?.cast ?? [], in: people) }
  func ratings(ofFilm id: Int) -> [Int] { ratings.values.filter { $0.film == id }.map(\.id) }
  func films(directedBy id: Int) -> [Int] { films.values.filter { $0.director == id }.map(\.id) }
  func films(with id: Int) -> [Int] { films.values.filter { $0.cast.contains(id) }.map(\.id) }

  private func existing<Row>(_ ids: [Int?], in table: [Int: Row]) -> [Int] {
    ids.compactMap(\.self).filter { table[$0] != nil }
  }
}

/// A value of any type in an answer, in the order that queries give.
enum AnswerCell: Comparable, Hashable {
  case null
  /// Rounded to nine places, so that an average is the same however it was worked out.
  case number(Double)
  case text(String)

  init<Value>(_ value: Value) {
    switch value as Any {
    case let text as String: self = .text(text)
    case let number as Int: self = .number(Double(number))
    case let number as Double: self = .number((number * 1e9).rounded() / 1e9)
    case let number as Decimal: self.init(Double(number.description))
    default: self = .null
    }
  }

  var number: Double? { if case .number(let number) = self { number } else { nil } }

  /// The members of a tuple, or a value that is none.
  static func row(_ row: Any) -> [AnswerCell] {
    let mirror = Mirror(reflecting: row)
    return mirror.displayStyle == .tuple
      ? mirror.children.map { AnswerCell($0.value) } : [AnswerCell(row)]
  }
}
