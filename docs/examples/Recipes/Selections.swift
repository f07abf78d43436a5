import Foundation
import Larder

func selections(_ tx: borrowing StoreTransaction<some Any>) throws {
  let list: [(String, Int)] = try tx.fetch(Film.all.sorted(by: \.title).select(\.title, \.year))
  check(list, #"[("Attic", 2004), ("Fog", 1958), ("Harbour", 2004), ("Tide", 2019)]"#)

  let credits: [(String, String?)] = try tx.fetch(Film.all.select(\.title, \.director?.name))
  let ratingCounts: [(String, Int)] = try tx.fetch(
    Film.all.select(.field(\.title), .count(linkedFrom: \Rating.filmID)))
  check(credits.map { $1 ?? "nobody" }, #"["Cy", "Cy", "Ann", "nobody"]"#)
  check(ratingCounts, #"[("Fog", 2), ("Harbour", 1), ("Attic", 2), ("Tide", 0)]"#)
  check(
    try tx.explain(Film.where(\.year > 2000).sorted(by: \.year).select(\.year)), "index year alone")
}

func groups(_ tx: borrowing StoreTransaction<some Any>) throws {
  let means: [(Int, Int, Double?)] = try tx.fetch(
    Rating.all.grouped(by: \.filmID).select(.count, .average(\.stars)))
  check(means, "[(1, 2, Optional(4.5)), (2, 1, Optional(2.0)), (3, 2, Optional(3.5))]")

  let topGenres: [(String, Int)] = try tx.fetch(
    Film.all.grouped(byEach: \.genres).sorted(by: .count, .descending).limit(10).select(.count))
  check(topGenres, #"[("Drama", 3), ("Horror", 2)]"#)

  let meansByGenre: [(String?, Double?)] = try tx.fetch(
    Rating.all.grouped(by: .via(\.filmID, .each(\Film.genres))).select(.average(\.stars)))
  check(meansByGenre, #"[(Optional("Drama"), Optional(3.0)), (Optional("Horror"), Optional(4.0))]"#)

  let mean: Double? = try tx.value(.average(\.stars), of: Rating.where(\.userID == 2))
  check(mean ?? 0, "4.0")
}
