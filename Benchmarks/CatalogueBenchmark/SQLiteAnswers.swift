import SQLitePeer

/// The catalogue in normal form, with statistics, covering indexes and prepared statements.
struct SQLiteAnswers: Answers {
  private let connection: SQLiteConnection
  private let horror: SQLiteStatement
  private let firstHorror: SQLiteStatement
  private let nineties: SQLiteStatement
  private let busiest: SQLiteStatement
  private let byFilm: SQLiteStatement
  private let byGenre: SQLiteStatement
  private let everyTitle: SQLiteStatement
  private let titlePage: SQLiteStatement
  private let views: SQLiteStatement

  init(_ catalogue: Catalogue, ratings: [Catalogue.Rating], at path: String) throws {
    let connection = try SQLiteConnection(path: path)
    self.connection = connection
    // Larder checks its links too.
    try connection.execute("PRAGMA foreign_keys = ON")
    try connection.transaction { try Self.fill(connection, from: catalogue) }
    try Self.upsert(ratings, on: connection)
    try connection.execute("ANALYZE; PRAGMA wal_checkpoint(TRUNCATE)")
    func prepare(_ sql: String) throws -> SQLiteStatement {
      try SQLiteStatement(sql, on: connection)
    }
    let horrorRoles = """
      roles JOIN films ON films.id = roles.film JOIN film_genres ON film_genres.film = roles.film
      WHERE year > 2000 AND genre = (SELECT id FROM genres WHERE name = 'Horror')
      """
    horror = try prepare(
      "SELECT id, name FROM people WHERE id IN (SELECT person FROM \(horrorRoles))")
    firstHorror = try prepare(
      "SELECT id, name FROM people WHERE EXISTS (SELECT 1 FROM \(horrorRoles) AND person = people.id) ORDER BY name LIMIT 20"
    )
    nineties = try prepare(
      """
      SELECT title, year FROM roles JOIN films ON id = film
      WHERE person = ?1 AND year >= 1990 AND year < 2000 ORDER BY year
      """)
    busiest = try prepare(
      "SELECT person, count(*) FROM roles GROUP BY person ORDER BY 2 DESC, 1 LIMIT 10")
    byFilm = try prepare("SELECT film, count(*), avg(stars) FROM ratings GROUP BY film")
    byGenre = try prepare(
      """
      SELECT name, year / 10 * 10, avg(stars) FROM ratings JOIN films ON films.id = ratings.film
      JOIN film_genres ON film_genres.film = films.id JOIN genres ON genres.id = genre GROUP BY genre, 2
      """)
    everyTitle = try prepare("SELECT title, year FROM films")
    titlePage = try prepare("SELECT title, year FROM films ORDER BY title, year LIMIT 50 OFFSET ?1")
    views = try prepare("UPDATE films SET views = views + 1 WHERE year < 1985")
  }

  func horrorActors(firstByName: Bool, _ found: (Int, String) -> Void) throws {
    let statement = firstByName ? firstHorror : horror
    try statement.run { found(statement.int(0), statement.string(1)) }
  }

  func filmsOfNineties(with actors: [Int], _ found: (String, Int) -> Void) throws {
    for actor in actors {
      nineties.bind(1, actor)
      try nineties.run { found(nineties.string(0), nineties.int(1)) }
    }
  }

  func busiestActors(_ found: (Int, Int) -> Void) throws {
    try busiest.run { found(busiest.int(0), busiest.int(1)) }
  }

  func averagesByFilm(_ found: (Int, Int, Double?) -> Void) throws {
    try byFilm.run { found(byFilm.int(0), byFilm.int(1), byFilm.double(2)) }
  }

  func averagesByGenreAndDecade(_ found: (String?, Int?, Double?) -> Void) throws {
    try byGenre.run { found(byGenre.string(0), byGenre.int(1), byGenre.double(2)) }
  }

  func titles(_ found: (String, Int) -> Void) throws {
    try everyTitle.run { found(everyTitle.string(0), everyTitle.int(1)) }
  }

  func page(offset: Int, _ found: (String, Int) -> Void) throws {
    titlePage.bind(1, offset)
    try titlePage.run { found(titlePage.string(0), titlePage.int(1)) }
  }

  func countViewsOfOldFilms() throws -> Int {
    try views.run()
    return connection.changedRows
  }

  func upsert(_ ratings: [Catalogue.Rating]) throws { try Self.upsert(ratings, on: connection) }

  private static func upsert(_ ratings: [Catalogue.Rating], on connection: SQLiteConnection) throws
  {
    let row = try SQLiteStatement(
      "INSERT INTO ratings VALUES (?, ?, ?, ?) ON CONFLICT (user, film) DO UPDATE SET stars = excluded.stars",
      on: connection)
    try connection.transaction {
      for rating in ratings {
        row.bind(1, rating.id)
        row.bind(2, rating.user)
        row.bind(3, rating.film)
        row.bind(4, rating.stars)
        try row.run()
      }
    }
  }

  private static func fill(_ connection: SQLiteConnection, from catalogue: Catalogue) throws {
    try connection.execute(
      """
      CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT);
      CREATE TABLE genres (id INTEGER PRIMARY KEY, name TEXT UNIQUE);
      CREATE TABLE films (id INTEGER PRIMARY KEY, title TEXT, year INTEGER, views INTEGER, extract TEXT);
      CREATE TABLE roles (film INTEGER, person INTEGER, PRIMARY KEY (film, person)) WITHOUT ROWID;
      CREATE TABLE film_genres (film INTEGER, genre INTEGER, PRIMARY KEY (film, genre)) WITHOUT ROWID;
      CREATE TABLE ratings (
        id INTEGER PRIMARY KEY, user INTEGER, film INTEGER REFERENCES films, stars INTEGER, UNIQUE (user, film));
      CREATE INDEX people_by_name ON people (name);
      CREATE INDEX films_by_year ON films (year);
      CREATE INDEX films_by_title ON films (title, year);
      CREATE INDEX roles_by_person ON roles (person, film);
      CREATE INDEX films_by_genre ON film_genres (genre, film);
      CREATE INDEX ratings_by_film ON ratings (film, stars);
      """)
    let genres = Set(catalogue.films.flatMap(\.genres)).sorted()
    for (table, names) in [("people", catalogue.people), ("genres", genres)] {
      let row = try SQLiteStatement("INSERT INTO \(table) VALUES (?, ?)", on: connection)
      for (id, name) in names.enumerated() {
        row.bind(1, id)
        row.bind(2, name)
        try row.run()
      }
    }
    let row = try SQLiteStatement("INSERT INTO films VALUES (?, ?, ?, 0, ?)", on: connection)
    let role = try SQLiteStatement("INSERT INTO roles VALUES (?, ?)", on: connection)
    let genre = try SQLiteStatement("INSERT INTO film_genres VALUES (?, ?)", on: connection)
    for film in catalogue.films {
      row.bind(1, film.id)
      row.bind(2, film.title)
      row.bind(3, film.year)
      row.bind(4, film.extract ?? "")
      try row.run()
      for (pairs, ids) in [(role, film.cast), (genre, film.genres.compactMap(genres.firstIndex))] {
        for id in ids {
          pairs.bind(1, film.id)
          pairs.bind(2, id)
          try pairs.run()
        }
      }
    }
  }
}
