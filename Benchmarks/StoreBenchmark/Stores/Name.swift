/// What the tables call each store.
enum Name {
  static let raw: String = "raw LMDB"
  static let rawUnsorted: String = "raw LMDB, unsorted"
  static let foundation: String = "LMDB and Foundation"
  static let foundationAlone: String = "Foundation, only decoding"
  static let typed: String = "SQLite typed"
  static let typedIndexedLast: String = "SQLite typed, indexes last"
  static let json: String = "SQLite JSON"
  static let codable: String = "Larder Codable"
  static let model: String = "Larder @Model"

  static func tenfold(_ name: String) -> String { name + " x10" }
}
