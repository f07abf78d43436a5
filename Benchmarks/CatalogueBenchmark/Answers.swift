import BenchmarkHarness

/// One way of storing the catalogue, and its answer to each question.
protocol Answers {
  /// Stores the films and people in a new store at `path`, with these ratings.
  init(_ catalogue: Catalogue, ratings: [Catalogue.Rating], at path: String) throws

  /// The id and name of everyone in a horror film after 2000: all of them, or the first 20 by name.
  func horrorActors(firstByName: Bool, _ found: (Int, String) -> Void) throws
  /// The title and year of an actor's films of the 1990s, by year.
  func filmsOfNineties(with actors: [Int], _ found: (String, Int) -> Void) throws
  /// The ten actors with the most films, and how many those are.
  func busiestActors(_ found: (Int, Int) -> Void) throws
  /// Each film's id, and the count and average of its ratings.
  func averagesByFilm(_ found: (Int, Int, Double?) -> Void) throws
  func averagesByGenreAndDecade(_ found: (String?, Int?, Double?) -> Void) throws
  /// The title and year of every film.
  func titles(_ found: (String, Int) -> Void) throws
  /// The same for 50 films by title, after the first `offset`.
  func page(offset: Int, _ found: (String, Int) -> Void) throws
  /// Adds one to the views of every film before 1985, durably, and returns how many they are.
  func countViewsOfOldFilms() throws -> Int
  /// Stores each rating in place of any by the same user for the same film, in one durable transaction.
  func upsert(_ ratings: [Catalogue.Rating]) throws
}

extension Checksum {
  mutating func add(_ text: String, _ number: Int) {
    consume(text)
    add(key: number) { "\(text) \(number)" }
  }

  /// The last digits of an average depend on the order of adding.
  mutating func add(_ text: String?, _ number: Int, average: Double?) {
    add(key: number &* Int(((average ?? 0) * 1e6).rounded())) { "\(text ?? "") \(number)" }
  }
}
