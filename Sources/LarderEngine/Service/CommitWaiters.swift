/// The tasks that wait for a commit, by region, so that those which it does not concern cost nothing.
struct CommitWaiters {
  typealias Continuation = CheckedContinuation<Void, Never>

  private struct Group {
    var waiters: [Int: (snapshotID: Int, continuation: Continuation)] = [:]
    /// No waiter has an older snapshot.
    var oldest: Int = .max
  }

  private var groups: [Region: Group] = [:]

  var isEmpty: Bool { groups.isEmpty }
  var count: Int { groups.values.reduce(0) { $0 + $1.waiters.count } }

  mutating func add(_ continuation: Continuation, ticket: Int, in region: Region, past id: Int) {
    groups[region, default: Group()].waiters[ticket] = (id, continuation)
    let oldest = min(groups[region]?.oldest ?? id, id)
    groups[region]?.oldest = oldest
  }

  mutating func remove(ticket: Int, in region: Region) -> Continuation? {
    let waiter = groups[region]?.waiters.removeValue(forKey: ticket)
    if groups[region]?.waiters.isEmpty == true { groups[region] = nil }
    return waiter?.continuation
  }

  /// Removes those whose snapshots are older than the last change of their regions.
  mutating func removeOutdated(by lastChange: (Region) -> Int) -> [Continuation] {
    var outdated: [Continuation] = []
    for (region, group) in groups {
      let changed = lastChange(region)
      guard group.oldest < changed else { continue }
      var rest = Group(oldest: changed)
      for (ticket, waiter) in group.waiters {
        if waiter.snapshotID < changed {
          outdated.append(waiter.continuation)
        } else {
          rest.waiters[ticket] = waiter
        }
      }
      groups[region] = rest.waiters.isEmpty ? nil : rest
    }
    return outdated
  }
}
