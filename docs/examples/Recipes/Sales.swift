import Foundation
import Larder

@Model struct Sale {
  var year: Int
  var country: String
  var total: Decimal

  static let schema: Schema<Sale> = [.index(\.year, \.country, \.total)]
}

func salesReport(for year: Int, in store: DocumentStore) throws -> [String] {
  try store.read { tx in
    let sales = Sale.where(\.year == year)
    let best = sales.grouped(by: \.country).sorted(by: .sum(\.total), .descending).limit(10)
    let lines = try tx.fetch(best.select(.count, .sum(\.total))).map { country, count, total in
      "\(country): \(total) from \(count)"
    }
    return lines + ["All: \(try tx.value(.sum(\.total), of: sales))"]
  }
}

func report() throws {
  let store = try DocumentStore.temporary(for: Sale.self)
  try store.write { tx in
    for (year, country, cents) in [
      (2025, "NO", 10), (2025, "NO", 20), (2025, "PT", 999), (2024, "PT", 5),
    ] {
      try tx.insert(Sale(year: year, country: country, total: Decimal(cents) / 100))
    }
  }
  check(
    try salesReport(for: 2025, in: store), #"["PT: 9.99 from 1", "NO: 0.3 from 2", "All: 10.29"]"#)
  let sums = Sale.where(\.year == 2025).grouped(by: \.country).select(.count, .sum(\.total))
  check(try store.read { try $0.explain(sums) }.hasSuffix(" alone"), "true")
}
