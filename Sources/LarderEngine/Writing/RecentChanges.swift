import LarderPlatform

/// The documents that this engine's latest writes have changed. They are listed only once a reader has asked.
///
/// When the list is full it is dropped, and writes cost nothing again until the next reader asks.
/// A write that fails leaves its entries, so a listed document may not have changed.
final class RecentChanges: Sendable {
  private struct State {
    /// In the order of their snapshots.
    var changes: [(snapshotID: Int, prefix: UInt32, key: DocumentKey)] = []
    /// How many it may list.
    var room: Int = 0
    /// Every change of a later snapshot than this is listed.
    var lastUnlisted: Int = 0
  }

  private let state: Locked<State> = Locked(State())

  /// Whether a write that is beginning must `add` its changes.
  func wantsChanges(of snapshotID: Int) -> Bool {
    state.withLock { state in
      if state.room == 0 { state.lastUnlisted = snapshotID }
      return state.room > 0
    }
  }

  /// Returns whether it wants the write's further changes.
  func add(_ key: DocumentKey, in prefix: UInt32, of snapshotID: Int) -> Bool {
    state.withLock { state in
      guard state.changes.count < state.room else {
        state = State(lastUnlisted: snapshotID)
        return false
      }
      state.changes.append((snapshotID, prefix, key))
      return true
    }
  }

  /// Those of one collection that changed after one snapshot and up to another; nil if they were not all listed.
  ///
  /// From now on it has room for at least `room` changes.
  func keys(in prefix: UInt32, after earlier: Int, upTo later: Int, room: Int) -> [DocumentKey]? {
    state.withLock { state in
      state.room = max(state.room, room)
      guard state.lastUnlisted <= earlier else { return nil }
      let start = state.changes.indices.partitionPoint { state.changes[$0].snapshotID <= earlier }
      return state.changes[start...].prefix { $0.snapshotID <= later }.compactMap {
        $0.prefix == prefix ? $0.key : nil
      }
    }
  }
}
