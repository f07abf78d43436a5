import BenchmarkHarness
import Foundation

/// Films, the people in them, and ratings, as plain values that each contender stores in its own way.
struct Catalogue {
  struct Film {
    let id: Int
    let title: String
    let year: Int
    let genres: [String]
    /// Ids of people, which count from 0, as those of films do.
    let cast: [Int]
    let extract: String?
  }

  struct Rating {
    let id: Int
    let user: Int
    let film: Int
    let stars: Int
  }

  /// A film as Peter Rust's wikipedia-movie-data has it.
  private struct Entry: Decodable {
    let title: String
    let year: Int
    let cast: [String]
    let genres: [String]
    let extract: String?
  }

  private(set) var films: [Film] = []
  private(set) var people: [String] = []
  /// No user rates a film twice.
  private(set) var ratings: [Rating] = []
  /// As many again, of which about a third are for a user and a film that came earlier.
  private(set) var repeatedRatings: [Rating] = []

  init(ratings count: Int) throws {
    var random = SeededGenerator()
    var ids: [String: Int] = [:]
    for entry in try Self.sampleEntries() ?? Self.generatedEntries(using: &random) {
      var cast: [Int] = []
      for name in entry.cast {
        if ids[name] == nil {
          ids[name] = people.count
          people.append(name)
        }
        if let id = ids[name], !cast.contains(id) { cast.append(id) }
      }
      films.append(
        Film(
          id: films.count, title: entry.title, year: entry.year, genres: Set(entry.genres).sorted(),
          cast: cast,
          extract: entry.extract))
    }
    var pairs: Set<[Int]> = []
    while ratings.count < count {
      let (user, film) = (
        Int.random(in: 0...count / 40, using: &random),
        Int.random(in: films.indices, using: &random)
      )
      guard pairs.insert([user, film]).inserted else { continue }
      ratings.append(
        Rating(id: ratings.count, user: user, film: film, stars: .random(in: 1...5, using: &random))
      )
    }
    repeatedRatings = ratings.map { rating in
      let pair =
        Int.random(in: 0..<3, using: &random) == 0
        ? ratings[.random(in: 0...rating.id, using: &random)] : rating
      return Rating(id: rating.id, user: pair.user, film: pair.film, stars: rating.stars)
    }
  }

  /// A thousand people who are each in some film of the 1990s.
  var actors: [Int] {
    let all = Set(films.filter { (1990..<2000).contains($0.year) }.flatMap(\.cast)).sorted()
    return (0..<1000).map { all[$0 * all.count / 1000] }
  }

  private static func sampleEntries() throws -> [Entry]? {
    let files = ["1980s", "1990s", "2000s"].compactMap { SampleData.contents("movies-\($0).json") }
    return files.count < 3
      ? nil : try files.flatMap { try JSONDecoder().decode([Entry].self, from: $0) }
  }

  private static func generatedEntries(using random: inout SeededGenerator) -> [Entry] {
    let genres = [
      "Drama", "Comedy", "Action", "Thriller", "Romance", "Horror", "Crime", "Family", "War",
      "Western",
    ]
    /// Low numbers are far more common than high ones.
    func skewed(below limit: Int) -> Int {
      Int(pow(Double.random(in: 0..<1, using: &random), 2) * Double(limit))
    }
    return (0..<7500).map { number in
      Entry(
        title: "Film \(number * 7919 % 7500)", year: 1980 + number / 250,
        cast: (0..<4).map { _ in "Person \(skewed(below: 9000) * 7919 % 9000)" },
        genres: (0..<2).map { _ in genres[skewed(below: genres.count)] },
        extract: String(repeating: "A film about number \(number). ", count: 18))
    }
  }
}
