import LarderEngine
import LarderJSON

/// Finds the documents whose vectors are nearest to a query's.
///
/// A scan's products are quick and a little off, so they only pick the vectors to score. A score is
/// summed in `Double`s, one number after another, and so is the same on any machine and in any slot.
struct VectorRanking {
  /// A filter that an index narrows to this share of the vectors is quicker to follow than to scan beside.
  private static var narrowShare: Int { 32 }

  private let index: VectorIndex
  private let slots: VectorSlots
  private let filter: HitFilter
  private let query: [Float]
  private let queryLength: Double
  private let isEuclidean: Bool

  private init(near given: [Float], in index: VectorIndex, filter: HitFilter) throws {
    do {
      query = try index.settings.prepared(given)
    } catch var error as StoreError {
      error.message = "the vector to search \(index.index.fields[0].label) for \(error.message)"
      throw error
    }
    (self.index, self.filter, queryLength) = (index, filter, query.length)
    isEuclidean = index.settings.metric == .euclidean
    slots = try index.slots(in: filter.transaction)
  }

  static func best(
    _ wanted: Int, near vector: [Float], accuracy: VectorAccuracy, in index: VectorIndex,
    filter: HitFilter
  ) throws -> [ScoredKey] {
    func rank(_ filter: HitFilter) throws -> [ScoredKey] {
      try VectorRanking(near: vector, in: index, filter: filter).best(wanted, accuracy: accuracy)
    }
    return try (rank(filter) + filter.rankPending(by: index.index, rank)).best(wanted)
  }

  private func best(_ wanted: Int, accuracy: VectorAccuracy) throws -> [ScoredKey] {
    try filter.listCandidates(within: slots.count / Self.narrowShare + 16)
    guard let candidates = filter.candidates else {
      return try accuracy == .exact ? scanVectors(for: wanted) : scanCodes(for: wanted)
    }
    let hits = makeHits(wanted)
    for slot in try candidates.compactMap(slots.slot) {
      try hits.offer(score(slots.vectors.record(in: slot)), of: slot)
    }
    return try hits.best()
  }

  private func makeHits(_ wanted: Int) -> TopHits {
    TopHits(wanted, passing: filter) { [slots] slot in
      let record = VectorRecord(bytes: try slots.vectors.record(in: slot))
      guard record.isSound else { throw slots.entries.damage }
      return record.key
    }
  }

  private func scanVectors(for wanted: Int) throws -> [ScoredKey] {
    let (hits, size) = (makeHits(wanted), slots.vectors.recordSize)
    // No sum of this many Floats can be further off, as a share of the two lengths' product.
    let error = Double(query.count + 8) * Double(Float.ulpOfOne)
    var dots = DotProducts()
    try slots.vectors.scan(count: slots.count) { first, records in
      dots.compute(query, with: records, size: size, offset: VectorRecord.numbersOffset)
      for (position, product) in dots.products.enumerated() {
        let length = Double(records.load(Float.self, at: position * size))
        guard
          mayReach(
            hits.threshold, product: Double(product) + error * queryLength * length, length: length)
        else { continue }
        let record = records.slice(position * size, (position + 1) * size)
        guard filter.candidates?.contains(VectorRecord(bytes: record).key) != false else {
          continue
        }
        try hits.offer(score(record), of: first + position)
      }
    }
    return try hits.best()
  }

  /// Each code is off by up to half its scale. A vector is scored if that much could make it a hit, so the less
  /// the codes tell, the more are scored.
  private func scanCodes(for wanted: Int) throws -> [ScoredKey] {
    let (hits, size) = (makeHits(wanted), slots.codes.recordSize)
    let (codes, queryScale) = query.quantised(upTo: Int16(2047))
    let errorForScale = query.reduce(0) { $0 + abs(Double($1)) } / 2
    let errorForLength = queryScale / 2 * Double(query.count).squareRoot()
    var dots = DotProducts()
    try slots.codes.scan(count: slots.count) { first, records in
      dots.compute(codes, with: records, size: size, offset: CodeRecord.codesOffset)
      for (position, product) in dots.products.enumerated() {
        let length = Double(records.load(Float.self, at: position * size))
        let scale = Double(records.load(Float.self, at: position * size + CodeRecord.scaleOffset))
        let error = scale * errorForScale + length * errorForLength
        guard
          mayReach(
            hits.threshold, product: Double(product) * scale * queryScale + error, length: length)
        else { continue }
        try hits.offer(
          score(slots.vectors.record(in: first + position)), of: first + position)
      }
    }
    return try hits.best()
  }

  /// Whether a vector could score this much, if its dot product with the query is at most `product`.
  ///
  /// One whose product has overflowed, or is too small for a Float, always could.
  private func mayReach(_ score: Double, product: Double, length: Double) -> Bool {
    guard product.isFinite else { return true }
    guard isEuclidean else { return product + 1e-30 >= score }
    // The length has been rounded to a Float.
    let square = queryLength * queryLength + length * length * (1 - 1e-6) - 2 * (product + 1e-30)
    return square * (1 - 1e-9) <= score * score
  }

  private func score(_ bytes: ByteView) throws -> Double {
    let record = VectorRecord(bytes: bytes)
    guard record.isSound else { throw slots.entries.damage }
    var sum = 0.0
    guard isEuclidean else {
      for position in query.indices { sum += Double(query[position]) * Double(record[position]) }
      // Rounding can take a cosine just past 1.
      return index.settings.metric == .cosine ? min(1, max(-1, sum)) : sum
    }
    for position in query.indices {
      let difference = Double(query[position]) - Double(record[position])
      sum += difference * difference
    }
    return 0 - sum.squareRoot()
  }
}
