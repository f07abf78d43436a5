/// The part of a store that a query has read, or that a write has changed.
package enum Region: Hashable, Sendable {
  /// By their prefixes, in ascending order.
  case collections([UInt32])
  case everything

  static var nothing: Region { .collections([]) }

  @inline(__always)
  mutating func add(_ prefix: UInt32) {
    guard case .collections(let prefixes) = self, !prefixes.contains(prefix) else { return }
    self = .collections(
      prefixes.filter { $0 < prefix } + [prefix] + prefixes.filter { $0 > prefix })
  }

  mutating func add(_ other: Region) {
    guard case .collections(let prefixes) = other, self != .nothing else {
      self = other
      return
    }
    for prefix in prefixes { add(prefix) }
  }
}

/// Collects the region that one thread reads, over any number of transactions.
final class RegionRecorder {
  var region: Region = .nothing
}
