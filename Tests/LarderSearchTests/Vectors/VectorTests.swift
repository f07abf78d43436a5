import Foundation
import LarderSearch
import SearchOracle
import TestSupport
import Testing

@testable import LarderSearchEngine

@Suite struct VectorTests {
  @Model struct Point {
    var id: Int
    @Attribute(.vector(dimensions: 70)) var cosine: [Float]?
    @Attribute(.vector(dimensions: 70, metric: .dot)) var dot: [Float]?
    @Attribute(.vector(dimensions: 70, metric: .euclidean)) var euclidean: [Float]?
    @Attribute(.indexed) var shelf: Int

    init(id: Int, _ vector: [Float]?) {
      (self.id, cosine, dot, euclidean, shelf) = (id, vector, vector, vector, id % 50)
    }
  }

  private static func score(_ first: [Float], _ second: [Float], by metric: VectorMetric) -> Double
  {
    func dot(_ left: [Float], _ right: [Float]) -> Double {
      zip(left, right).map { Double($0) * Double($1) }.reduce(0, +)
    }
    switch metric {
    case .dot: return dot(first, second)
    case .cosine:
      let lengths = (dot(first, first) * dot(second, second)).squareRoot()
      return lengths == 0 ? 0 : dot(first, second) / lengths
    case .euclidean:
      return -zip(first, second).map { pow(Double($0) - Double($1), 2) }.reduce(0, +).squareRoot()
    }
  }

  private func vector(_ random: inout SeededGenerator) -> [Float] {
    let scale: Float = random.oneIn(15) ? random.pick([0, 1e-30, 1e30]) : 1
    return (0..<70).map { _ in Float(random.int(-1000...1000)) / 1000 * scale }
  }

  @Test(arguments: SeededGenerator.seeds(2))
  func searchesAgreeWithScoringEveryVector(seed: UInt64) throws {
    let place = try SearchedStore()
    let store = try place.open(Point.self)
    var (random, vectors): (_, [Int: [Float]]) = (SeededGenerator(seed: seed), [:])
    for step in 0..<40 {
      let context = ModelContext(store)
      for _ in 0..<random.pick([1, 3, 40]) {
        let id = random.int(0...250)
        vectors[id] = random.oneIn(step > 25 ? 2 : 6) ? nil : vector(&random)
        if vectors[id] == nil && random.oneIn(2) {
          try context.delete(Point.self, id: id)
        } else {
          context.upsert(Point(id: id, vectors[id]))
        }
      }
      if random.oneIn(2) { try context.save() }
      let (target, limit, shelf) = (vector(&random), random.pick([1, 5, 400]), random.int(0...49))
      let (query, passes): (Query<Point>, (Int) -> Bool) = random.pick([
        (Point.all, { _ in true }), (Point.where(\.shelf == shelf), { $0 % 50 == shelf }),
        (Point.where(\.shelf > 20), { $0 % 50 > 20 }),
        (Point.all.filter { $0.id % 9 == 0 }, { $0 % 9 == 0 }),
      ])
      for (metric, property) in zip(VectorMetric.allCases, [\Point.cosine, \.dot, \.euclidean]) {
        let scores = vectors.filter { passes($0.key) }.mapValues {
          Self.score($0, target, by: metric)
        }
        let best = scores.values.sorted(by: >).prefix(limit)
        // The index keeps a cosine's vector scaled to Floats of length one.
        func isNear(_ first: Double?, _ second: Double) -> Bool {
          first.map { abs($0 - second) <= (metric == .cosine ? 1e-6 : 1e-12 * abs(second)) } == true
        }
        let hits = try context.search(query, near: target, in: property, limit: limit)
        #expect(hits.count == best.count)
        #expect(
          zip(hits, best).allSatisfy { isNear($0.score, $1) && isNear(scores[$0.id], $1) },
          "\(metric)")
        let rough = try context.search(
          query, near: target, in: property, accuracy: .approximate, limit: limit)
        #expect(rough.count == best.count)
        #expect(rough.allSatisfy { isNear(scores[$0.id], $0.score) })
      }
      try context.save()
    }
  }

  @Test func aPendingVectorThatTheIndexRefusesIsLeftOutUntilItIsMended() throws {
    let place = try SearchedStore()
    let context = ModelContext(try place.open(Film.self))
    func nearest() throws -> [Int] { try context.search(Film.all, near: [1, 0]).map(\.id) }
    context.insert(Film(id: 1, title: "Alien", embedding: [1, 0]))
    context.insert(Film(id: 2, title: "Aliens", embedding: [1, 1]))
    #expect(try nearest() == [1, 2])
    try context.update(Film.self, id: 1) { $0.embedding = [1, 0, 0] }
    #expect(try nearest() == [2])
    #expect(try context.count(Film.all, text: "alien") == 2)
    try context.update(Film.self, id: 1) { $0.embedding = [0, 1] }
    #expect(try nearest() == [2, 1])
    context.rollback()
    #expect(try nearest() == [])
  }

  @Test func theApproximateScanFindsNearlyAllOfTheNearest() throws {
    let place = try SearchedStore()
    let store = try place.open(Point.self)
    var random = SeededGenerator(seed: 3)
    func plain() -> [Float] { (0..<70).map { _ in Float(random.int(-1000...1000)) / 100 } }
    try store.write { tx in for id in 0..<500 { try tx.insert(Point(id: id, plain())) } }
    for property in [\Point.cosine, \.dot, \.euclidean] {
      let target = plain()
      let found = try [VectorAccuracy.exact, .approximate].map { accuracy in
        try store.read {
          try $0.search(Point.all, near: target, in: property, accuracy: accuracy, limit: 10).map(
            \.id)
        }
      }
      #expect(found[0] == found[1])
    }
  }

  /// Beside one large number the others all round to zero, so their errors add up.
  @Test func theApproximateScanFindsVectorsWhoseNumbersDifferGreatlyInSize() throws {
    let store = try DocumentStore.temporary(for: Point.self)
    func vector(_ first: Float, _ rest: Float) -> [Float] {
      [first] + repeatElement(rest, count: 69)
    }
    try store.write { tx in
      for id in 0..<100 { try tx.insert(Point(id: id, vector(1000, Float(id) * 0.03))) }
    }
    let hits = try store.read {
      try $0.search(Point.all, near: vector(0, 1), in: \.dot, accuracy: .approximate, limit: 2)
    }
    #expect(hits.map(\.id) == [99, 98])
  }

  /// The codes of such vectors are all alike.
  @Test func theApproximateScanFindsTheNearestOfPlacesThatAreCloseTogether() throws {
    let place = try SearchedStore()
    let store = try place.open(TextSearchTests.Plain.self)
    try store.write { tx in
      for id in 0..<500 {
        try tx.insert(
          TextSearchTests.Plain(id: id, name: "", place: [51 + Double(id) / 5000, -0.12]))
      }
    }
    let hits = try store.read {
      try $0.search(
        TextSearchTests.Plain.all, near: [51.2, -0.12], accuracy: .approximate, limit: 3)
    }
    #expect(hits.map(\.id) == [499, 498, 497])
  }

  @Test(arguments: [1, 15, 32, 33, 384, 8192])
  func everyWidthOfInstructionGivesTheProducts(dimensions: Int) {
    var random = SeededGenerator(seed: UInt64(dimensions))
    // Small whole numbers have exact products in any order. The last row has the greatest that codes can.
    let query = (0..<dimensions).map { _ in random.int(-9...9) }
    let rows = (0..<3).map { _ in (0..<dimensions).map { _ in random.int(-127...127) } }
    let expected = rows.map { Float(zip($0, query).map(*).reduce(0, +)) }
    let floats = rows.flatMap { row -> [UInt8] in
      [0] + row.map(Float.init).withUnsafeBytes { Array($0) }
    }
    let codes = rows.flatMap { row -> [UInt8] in [0] + row.map(UInt8.init(truncatingIfNeeded:)) }
    for width in DotProducts.widths {
      var dots = DotProducts(width: width)
      floats.withView {
        dots.compute(query.map(Float.init), with: $0, size: 4 * dimensions + 1, offset: 1)
      }
      #expect(dots.products == expected)
      codes.withView {
        dots.compute(query.map(Int16.init), with: $0, size: dimensions + 1, offset: 1)
      }
      #expect(dots.products == expected)
      [UInt8](repeating: 127, count: dimensions).withView {
        dots.compute(
          [Int16](repeating: 2047, count: dimensions), with: $0, size: dimensions, offset: 0)
      }
      #expect(dots.products == [Float(127 * 2047 * dimensions)])
    }
  }

  @Test func aBadVectorIsRefusedAndTheWriteGoesOn() throws {
    let place = try SearchedStore()
    let store = try place.open(Film.self)
    try store.write { tx in
      expectError(
        .invalidVector, mentioning: #""embedding" of Film 1 has 3 numbers, and its index needs 2"#
      ) {
        try tx.insert(Film(id: 1, title: "a", embedding: [1, 2, 3]))
      }
      expectError(.encodingFailed) { try tx.insert(Film(id: 1, title: "a", embedding: [.nan, 2])) }
      try tx.insert(Film(id: 2, title: "a", embedding: [1, 2]))
      try tx.insert(Film(id: 3, title: "a", embedding: []))
      expectError(.invalidVector) { try tx.update(Film.all, .set(\.embedding, [1])) }
    }
    #expect(try store.find(Film.all, near: [1, 0]) == [2])
    #expect(try store.find(Film.all, "a") == [2, 3])
    expectError(.invalidVector, mentioning: "has 1 numbers") { try store.find(Film.all, near: [1]) }
    expectError(.invalidVector, mentioning: "nan") { try store.find(Film.all, near: [1, .nan]) }
    expectError(.invalidVector, mentioning: "inf") {
      try store.find(Film.all, near: [1, .infinity])
    }
  }

  @Test func aZeroVectorHasACosineOfZeroAndTiesGoByKey() throws {
    let place = try SearchedStore()
    let store = try place.open(Film.self)
    try store.insert(
      Film(id: 3, title: "", embedding: [0, 0]), Film(id: 2, title: "", embedding: [-1, 0]),
      Film(id: 1, title: "", embedding: [5, 0]))
    #expect(try store.read { try $0.search(Film.all, near: [2, 0]).map(\.score) } == [1, 0, -1])
    #expect(try store.find(Film.all, near: [0, 0]) == [1, 2, 3])
  }

  @Test func deletedVectorsGiveTheirRoomBack() throws {
    let place = try SearchedStore()
    let store = try place.open(Film.self)
    func size() throws -> Int? {
      try store.engine.statistics().collections[0].indexes.first { $0.kind == "vector" }?.bytes
    }
    let empty = try size()
    try store.write { tx in
      for id in 0..<700 { try tx.insert(Film(id: id, title: "", embedding: [1, Float(id)])) }
    }
    try store.write { try $0.delete(Film.where(\.id < 350)) }
    #expect(try store.find(Film.all.limit(2), near: [1, 0]) == [350, 351])
    try store.write { try $0.delete(Film.all) }
    #expect(try size() == empty)
  }

  @Test func fusionAddsReciprocalRanksAndKeepsExclusions() throws {
    let place = try SearchedStore()
    let store = try place.open(Film.self)
    try store.insert(
      Film(id: 1, title: "space space", embedding: [0, 1]),
      Film(id: 2, title: "space comedy", embedding: [1, 0.1]),
      Film(id: 3, title: "orbit", embedding: [1, 0.5]), Film(id: 4, title: "lost in space"))
    func hits(_ text: String) throws -> [Hit<Film>] {
      try store.read { try $0.search(Film.all, text: text, near: [1, 0]) }
    }
    #expect(try hits("space").map(\.id) == [2, 1, 3, 4])
    let ranks: [[Double]] = [[2, 1], [1, 3], [2], [3]]
    #expect(try hits("space").map(\.score) == ranks.map { $0.reduce(0) { $0 + 1 / (60 + $1) } })
    #expect(try hits("space -comedy").map(\.id) == [1, 3, 4])
    #expect(try hits("").map(\.id) == [2, 3, 1])
  }

  @Test func pagesOfAFusedSearchNeverOverlap() throws {
    let place = try SearchedStore()
    let store = try place.open(Film.self)
    try store.write { tx in
      for id in 0..<300 {
        let plot = "space" + String(repeating: " x", count: id * 7 % 300)
        try tx.insert(Film(id: id, title: "", plot: plot, embedding: [1, Float(id)]))
      }
    }
    func page(_ offset: Int, _ limit: Int) throws -> [Int] {
      try store.read {
        try $0.search(Film.all, text: "space", near: [1, 0], limit: limit, offset: offset).map(\.id)
      }
    }
    #expect(try stride(from: 0, to: 300, by: 60).flatMap { try page($0, 60) } == page(0, 300))
  }
}
