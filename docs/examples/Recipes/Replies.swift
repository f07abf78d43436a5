import Foundation
import Larder

struct FilmList: Encodable {
  struct Item: Encodable {
    let id: Int
    let title: String
    let director: String?
  }

  let items: [Item]
  let next: String?
}

func films(in store: DocumentStore, genre: String?, size: Int, after token: String?) throws
  -> FilmList
{
  var query = Film.all.sorted(by: \.year, .descending)
  if let genre { query = query.where(.contains(\.genres, genre)) }
  let rows = query.select(\.id, \.title, \.director?.name)
  let page = try store.read { tx in try tx.page(rows, size: min(size, 100), after: token) }
  return FilmList(items: page.items.map(FilmList.Item.init), next: page.next)
}

func filmReply(id: Int, in store: DocumentStore) async throws -> Data? {
  try await store.read { tx in
    guard let film = try tx.get(Film.self, id: id) else { return nil }
    return try LarderJSONEncoder().encode(film.encoded(including: \.cast))
  }
}

func listPage(_ store: DocumentStore) throws {
  let first = try films(in: store, genre: "Drama", size: 2, after: nil)
  let second = try films(in: store, genre: "Drama", size: 2, after: first.next)
  check(first.items.map(\.title), #"["Tide", "Harbour"]"#)
  check(second.items.map { "\($0.title) by \($0.director ?? "")" }, #"["Attic by Ann"]"#)
  check(second.next == nil, "true")
}

func encodings(_ tx: borrowing StoreTransaction<some Any>) throws {
  guard let film = try tx.get(Film.self, id: 3), let bo = film.cast.first, let ann = film.director
  else { fatalError("the catalogue has no film 3") }
  let encoder = LarderJSONEncoder()
  let alone = try encoder.encode(film)
  let withCast = try encoder.encode(film.encoded(including: \.cast))
  let withTheirFilms = try encoder.encode(
    film.encoded(including: \.director).including(\Person.films))

  let texts = [alone, withCast, withTheirFilms].map { String(decoding: $0, as: UTF8.self) }
  check(texts[0].hasSuffix(#""director":"\#(ann.id)","cast":["\#(bo.id)"]}"#), "true")
  check(
    texts[1].hasSuffix(#""director":"\#(ann.id)","cast":[{"id":"\#(bo.id)","name":"Bo"}]}"#), "true"
  )
  check(
    ["Ann", "Harbour", "Bo", "Cy"].map { texts[2].contains("\"\($0)\"") },
    "[true, true, false, false]")
}

func reply(_ store: DocumentStore) async throws {
  let text = String(decoding: try await filmReply(id: 3, in: store) ?? Data(), as: UTF8.self)
  check(
    ["Attic", "Bo", "Ann", "Harbour"].map { text.contains("\"\($0)\"") },
    "[true, true, false, false]")
}
