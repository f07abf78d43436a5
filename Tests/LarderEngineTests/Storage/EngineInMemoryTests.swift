import LarderEngine
import TestSupport
import Testing

@Suite struct EngineInMemoryTests {
  @Test(arguments: SeededGenerator.seeds(3))
  func theEngineStoresTheSameBytesInMemoryAsInLMDB(seed: UInt64) throws {
    let contents = try StorageKind.allCases.map { kind in
      let store = try TestStore(on: kind)
      try store.changeRules { $0.keptChanges = 50 }
      var workload = try Workload(on: store, seed: seed)
      for step in Workload.Step.allCases { try workload.run(step) }
      for _ in 0..<30 { try workload.runAnyStep() }
      return try store.contents()
    }
    #expect(contents[0].count > 100)
    #expect(contents[0] == contents[1])
  }

  @Test func statisticsAndRepairNeedNothingOfLMDB() throws {
    let store = try TestStore(on: .memory)
    try store.declare(CollectionRules(indexes: ["n"]))
    try store.put((0..<10).map { #"{"id":\#($0),"n":\#($0 % 2)}"# })
    #expect(try store.engine.repair() == .rebuilt(nullified: 0))
    #expect(try store.engine.statistics().collections[0].indexes.map(\.entries) == [10])
  }
}
