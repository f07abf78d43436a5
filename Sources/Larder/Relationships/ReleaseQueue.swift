import LarderPlatform

/// Lets go of what a freed object held without recursing, so that a chain of any length can be released.
final class ReleaseQueue: ThreadCached {
  private static let cache: ThreadCache<ReleaseQueue> = ThreadCache()
  /// Releases this near to the first are simply nested, which is quicker.
  private static var deepest: Int { 16 }

  private var depth: Int = 0
  private var waiting: [(Relation?, (any ClassModel)?)] = []

  /// Leaves both nil. What they held is released by the time that the outermost call returns.
  static func release(_ relation: inout Relation?, _ object: inout (any ClassModel)?) {
    let queue = cache.shared(orMake: ReleaseQueue.init)
    guard queue.depth < deepest else {
      return queue.waiting.append((relation.take(), object.take()))
    }
    queue.depth += 1
    drop(&relation, &object)
    while queue.depth == 1, !queue.waiting.isEmpty {
      (relation, object) = queue.waiting.removeLast()
      drop(&relation, &object)
    }
    queue.depth -= 1
  }

  /// The optimiser is free to put off a release, and would move these to after `depth` has fallen again.
  @inline(never) @_optimize(none)
  private static func drop(_ relation: inout Relation?, _ object: inout (any ClassModel)?) {
    relation = nil
    object = nil
  }
}
