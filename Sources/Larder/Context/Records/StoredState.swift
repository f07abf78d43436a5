/// What a context knows of a document's life in the store. What is pending for it is a `Record.Change`.
///
///     unknown --assume--> assumed           a save of a write leads to `read`, and of a delete to `unknown`
///        |  \                |
///        |   +----read-----> read <--read-- vanished
///        |                    +-----miss------^
///        +--miss, in `perform`--> absent
enum StoredState: Equatable {
  /// It has not looked, or the model is new.
  case unknown
  /// `perform` has looked and found nothing, and a save requires that to be so still.
  case absent
  /// It is taken on trust to be stored, and a save checks no revision.
  case assumed
  /// A save requires this revision to be the stored one still.
  case read(revision: UInt64)
  /// A later look did not find it. Its id is free, but an edit to the old model must meet a conflict.
  case vanished(revision: UInt64?)

  /// Whether a save treats the document as one that exists.
  var isStored: Bool {
    switch self {
    case .unknown, .absent: false
    case .assumed, .read, .vanished: true
    }
  }

  var revision: UInt64? {
    switch self {
    case .read(let revision): revision
    case .vanished(let revision): revision
    case .unknown, .absent, .assumed: nil
    }
  }

  var hasVanished: Bool { if case .vanished = self { true } else { false } }

  /// With `keepsFirst`, an earlier finding counts, because the caller may have acted on it.
  mutating func didRead(revision new: UInt64, keepsFirst: Bool) {
    if !keepsFirst || (revision == nil && self != .absent) { self = .read(revision: new) }
  }

  /// With `isChecked`, a save fails anyway if the document has been read, and so that is left as it is.
  mutating func didMiss(isChecked: Bool) {
    if isChecked {
      if revision == nil { self = .absent }
    } else if isStored {
      self = .vanished(revision: revision)
    }
  }

  mutating func assume() { if self == .unknown { self = .assumed } }

  /// What has been read since stays known.
  mutating func withdrawAssumption() { if self == .assumed { self = .unknown } }

  /// A new model takes the id.
  mutating func startAnew() { if isStored { self = .unknown } }
}
