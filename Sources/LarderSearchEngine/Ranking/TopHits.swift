import LarderEngine

/// A document and how well it answers a search.
package struct ScoredKey: Equatable {
  package let key: DocumentKey
  package let score: Double

  package init(key: DocumentKey, score: Double) {
    (self.key, self.score) = (key, score)
  }
}

extension Sequence<ScoredKey> {
  /// The first `count` by score, and then by key.
  package func best(_ count: Int) -> [ScoredKey] {
    Array(sorted { $0.score != $1.score ? $0.score > $1.score : $0.key < $1.key }.prefix(count))
  }
}

/// Keeps the best of the documents that it is offered.
///
/// A document is offered as a number that its index can turn into a key. That takes a read, which is
/// put off until the end unless the filter needs it.
final class TopHits {
  /// No document with a lower score can be among the best. One with just this score can, by its key.
  private(set) var threshold: Double = -.infinity
  private let wanted: Int
  private let filter: HitFilter
  private let keyOf: (Int) throws -> DocumentKey
  /// The `wanted` best scores as a heap, with the least first.
  private var heap: [Double] = []
  private var offered: [(score: Double, number: Int)] = []
  private var nextTrim: Int = 256

  /// `wanted` must be above zero.
  init(_ wanted: Int, passing filter: HitFilter, keyOf: @escaping (Int) throws -> DocumentKey) {
    (self.wanted, self.filter, self.keyOf) = (wanted, filter, keyOf)
  }

  /// Offers a document, which has yet to pass the filter.
  func offer(_ score: Double, of number: Int) throws {
    guard score >= threshold, try filter.passesAll || filter.passes(at: keyOf(number)) else {
      return
    }
    offered.append((score, number))
    raiseThreshold(with: score)
    guard offered.count >= nextTrim else { return }
    offered.removeAll { $0.score < threshold }
    nextTrim = 2 * offered.count + 256
  }

  func best() throws -> [ScoredKey] {
    let found = try offered.filter { $0.score >= threshold }.map {
      ScoredKey(key: try keyOf($0.number), score: $0.score)
    }
    return found.best(wanted)
  }

  private func raiseThreshold(with score: Double) {
    guard heap.count == wanted else {
      heap.append(score)
      // Sorted, it is a heap.
      if heap.count == wanted {
        heap.sort()
        threshold = heap[0]
      }
      return
    }
    var parent = 0
    while case var child = 2 * parent + 1, child < heap.count {
      if child + 1 < heap.count && heap[child + 1] < heap[child] { child += 1 }
      guard heap[child] < score else { break }
      (heap[parent], parent) = (heap[child], child)
    }
    heap[parent] = score
    threshold = heap[0]
  }
}
