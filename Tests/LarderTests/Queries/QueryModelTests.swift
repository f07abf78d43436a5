import Foundation
import Larder
import TestSupport
import Testing

/// Random writes and queries on plain arrays and on stores with no, some and all of their fields
/// known and indexed, which must all agree.
@Suite struct QueryModelTests {
  @Test(arguments: SeededGenerator.seeds(3))
  func aStoreWithNoIndexesAnswersAsArraysDo(seed: UInt64) throws {
    let unnamed = try run(QueryRows.Plain<QueryRows.Unnamed>.self, seed: seed, rounds: 2)
    #expect(unnamed.subtracting(["id"]) == ["scan"])
    let named = try run(QueryRows.Plain<QueryRows.Named>.self, seed: seed, rounds: 2)
    #expect(named.subtracting(["id"]) == ["scan"])
  }

  @Test(arguments: SeededGenerator.seeds(3))
  func aStoreWithIndexesAnswersAsArraysDo(seed: UInt64) throws {
    let single = try run(QueryRows.Plain<QueryRows.Indexed>.self, seed: seed, rounds: 6)
    #expect(single.isSuperset(of: ["index count", "index tags", "index level", "id"]))
    let compound = try run(QueryRows.Plain<QueryRows.Compound>.self, seed: seed, rounds: 6)
    #expect(compound.isSuperset(of: ["index flag,count,score", "index tags,count"]))
  }

  @Test(arguments: SeededGenerator.seeds(1))
  func expiredRowsAreInNoAnswerWhetherSweptOrNot(seed: UInt64) throws {
    let plans = try run(QueryRows.Plain<QueryRows.Expiring>.self, seed: seed, rounds: 4)
    #expect(plans.isSuperset(of: ["scan", "index count", "index tags"]))
  }

  @Test(arguments: SeededGenerator.seeds(1))
  func missingAndNullFieldsAnswerAsTheirDefaultsWithNoIndexes(seed: UInt64) throws {
    let plans = try run(QueryRows.Defaulted.self, seed: seed, rounds: 3, isSparse: true)
    #expect(plans.subtracting(["id", "index ends"]) == ["scan"])
  }

  @Test(arguments: SeededGenerator.seeds(1))
  func missingAndNullFieldsAnswerAsTheirDefaultsFromIndexes(seed: UInt64) throws {
    let expiring = try run(QueryRows.IndexedDefaulted.self, seed: seed, rounds: 4, isSparse: true)
    #expect(expiring.isSuperset(of: ["index count", "index name"]))
    let lasting = try run(QueryRows.LastingDefaulted.self, seed: seed, rounds: 4, isSparse: true)
    #expect(lasting.isSuperset(of: ["index count", "index name", "index tags"]))
  }

  @Test(arguments: SeededGenerator.seeds(1))
  func aStoreInFormat1AnswersAsArraysDo(seed: UInt64) throws {
    let plans = try run(
      QueryRows.IndexedDefaulted.self, seed: seed, rounds: 4, isSparse: true, format: .one)
    #expect(plans.isSuperset(of: ["index count", "index name"]))
  }

  /// Returns the plans that were used. With `isSparse`, each round first loads documents that rely
  /// on defaults.
  private func run<Row: QueryRow>(
    _ type: Row.Type, seed: UInt64, rounds: Int, isSparse: Bool = false,
    format: StoreFormat = .newest
  ) throws -> Set<String> {
    var history = RandomHistory<Row>(seed: seed)
    var options = DocumentStore.Options()
    options.sweepInterval = nil
    try TestStore.with(Row.self, options: options, format: format) { store, test in
      for _ in 0..<rounds {
        if isSparse { try history.loadSparseDocuments(into: test) }
        try history.changeAndAskInTransaction(store)
        try history.changeAndAskInContext(store)
        try history.sweepNowAndThen(store)
      }
      try history.deleteByQuery(store)
      try history.sweep(store)
    }
    return history.plans
  }
}
