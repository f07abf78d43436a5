import Foundation
import Larder
import TestSupport
import Testing

private let past: Date = Date(timeIntervalSince1970: 1000)

@Model private struct Root {
  var id: Int
  @Attribute(.expiry) var ends: Date?
}

@Model private struct Branch {
  var id: Int
  @Attribute(.link(to: Root.self, onDelete: .cascade)) var root: Int?
  @Attribute(.link(to: Branch.self, onDelete: .cascade)) var parent: Int?
  @Attribute(.link(to: Root.self, onDelete: .nullify)) var seen: Int?
}

@Suite struct SweepTests {
  private var options: DocumentStore.Options {
    var options = DocumentStore.Options(keptChanges: 100_000)
    options.sweepInterval = nil
    return options
  }

  /// Expires the roots and sweeps them, and returns how many documents each batch deleted or changed.
  private func batches(
    roots: Int, branches: [Branch], in store: DocumentStore, afterEach check: () throws -> Void = {}
  ) throws -> [Int] {
    try store.write { tx in
      for id in 0..<roots { try tx.insert(Root(id: id)) }
      for branch in branches { try tx.insert(branch) }
      for id in 0..<roots { try tx.update(Root(id: id, ends: past)) }
    }
    var (sweep, sizes) = (Sweep(), [Int]())
    repeat {
      let position = try store.position()
      try sweep.step(in: store.engine)
      sizes.append(try store.loggedChanges(since: position).count)
      try check()
    } while sweep.isBehind
    #expect(store.metrics.sweptDocuments == roots)
    return sizes
  }

  @Test func cascadesThatFitAreTakenWholeAndNoMoreOfThemThanFit() throws {
    try TestStore.with(Branch.self, options: options) { store, _ throws in
      let branches = (0..<7500).map { Branch(id: $0, root: $0 % 5) }
      #expect(try batches(roots: 5, branches: branches, in: store) == [3002, 3002, 1501])
    }
  }

  @Test(arguments: ["wide", "deep", "nullifying"])
  func oneLargeCascadeIsSplitAndTheRulesHoldBetweenItsParts(shape: String) throws {
    try TestStore.with(Branch.self, options: options) { store, test in
      let branches = (0..<9000).map { id in
        switch shape {
        case "wide": Branch(id: id, root: 0)
        case "deep": id < 2 ? Branch(id: id, root: 0) : Branch(id: id, parent: id % 2)
        default: Branch(id: id, seen: 0)
        }
      }
      let sizes = try batches(roots: 1, branches: branches, in: store) { () throws in
        #expect(try test.problems() == [])
      }
      #expect(sizes == [4096, 4096, 809])
      #expect(try store.read { try $0.count(Branch.self) } == (shape == "nullifying" ? 9000 : 0))
    }
  }

  @Test func aLongChainIsNotWalkedAgainForEachBatch() throws {
    try TestStore.with(Branch.self, options: options) { store, _ throws in
      let chain = [Branch(id: 0, root: 0)] + (1..<9000).map { Branch(id: $0, parent: $0 - 1) }
      #expect(try batches(roots: 1, branches: chain, in: store) == [9001])
    }
  }

  @Test(arguments: [400, 2000]) func itCatchesUpWithAnotherWriterThatAddsThisManyBetweenBatches(
    rate: Int
  ) throws {
    var options = DocumentStore.Options()
    options.sweepInterval = nil
    try TestStore.with(Root.self, options: options) { store, test in
      let writer = try test.open(Root.self, options: options)
      var (sweep, rounds, largest) = (Sweep(), 0, 0)
      repeat {
        try writer.insert(contentsOf: (0..<rate).map { Root(id: rounds * rate + $0, ends: past) })
        largest = try max(largest, sweep.step(in: store.engine))
        rounds += 1
      } while sweep.isBehind && rounds < 20
      #expect(store.metrics.sweptDocuments == rounds * rate)
      #expect(largest <= 256 + 2 * rate)
    }
  }
}
