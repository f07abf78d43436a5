import LarderJSON

/// A set of values, as sorted and disjoint ranges of their keys.
package struct KeySet: Equatable, Sendable {
  package struct Range: Equatable, Sendable {
    package let lower: [UInt8]
    /// The first key beyond the range; nil for the range of all that starts with `lower`.
    private let end: [UInt8]?

    init(lower: [UInt8], upper: [UInt8]) {
      (self.lower, end) = (lower, upper)
    }

    /// No key is a prefix of another, so for a whole key this is the range of just that one.
    init(point: [UInt8]) {
      (lower, end) = (point, nil)
    }

    var isPoint: Bool { end == nil }
    var upper: [UInt8] { end ?? lower.successor }

    /// Whether `key` is beyond the range.
    @inline(__always)
    func endsBefore(_ key: ByteView) -> Bool {
      guard let end else { return lower.withView { !key.hasPrefix($0) && key.compare($0) > 0 } }
      return end.withView { key.compare($0) >= 0 }
    }

    /// Whether `key` is before the range.
    func startsAfter(_ key: ByteView) -> Bool { lower.withView { key.compare($0) < 0 } }
  }

  package let ranges: [Range]

  package static let all: KeySet = KeySet(from: .null, through: .object)
  package static var null: KeySet { KeySet(point: [ValueKey.Tag.null.rawValue]) }

  /// The objects whose first name starts as MongoDB's wrappers of numbers and ids do.
  static let wrappedValues: KeySet = KeySet(
    unionOf: ["$number", "$oid"].map { name in
      let start =
        [ValueKey.Tag.object, .object, .string].map(\.rawValue) + name.utf8.map { $0 + 1 }
      return KeySet(lower: start, upper: start.successor)
    })

  private init(ranges: [Range]) {
    self.ranges = ranges
  }

  package init(points: [[UInt8]]) {
    self.init(merging: points.map(Range.init(point:)))
  }

  package init(point: [UInt8]) {
    ranges = [Range(point: point)]
  }

  package init(from first: ValueKey.Tag, through last: ValueKey.Tag) {
    self.init(lower: [first.rawValue], upper: [last.rawValue + 1])
  }

  init(lower: [UInt8], upper: [UInt8]) {
    ranges = lower.precedes(upper) ? [Range(lower: lower, upper: upper)] : []
  }

  /// The values of the same type as `key` that come before it.
  package init(below key: [UInt8], inclusive: Bool) {
    self.init(lower: [Self.tags(like: key).lowerBound], upper: inclusive ? key.successor : key)
  }

  /// The values of the same type as `key` that come after it.
  package init(above key: [UInt8], inclusive: Bool) {
    self.init(lower: inclusive ? key : key.successor, upper: [Self.tags(like: key).upperBound + 1])
  }

  /// The strings whose normal form starts with that of `prefix`.
  init(stringsStartingWith prefix: String) {
    var key = ByteBuffer()
    prefix.withView { key.appendKey(ofText: $0) }
    let start = Array(key.view.dropLast())
    self.init(lower: start, upper: start.successor)
  }

  init(merging unsorted: [Range]) {
    guard unsorted.count > 1 else {
      ranges = unsorted
      return
    }
    var merged: [Range] = []
    for range in unsorted.sorted(by: { $0.lower.lexicographicallyPrecedes($1.lower) }) {
      guard let last = merged.last, range.lower.lexicographicallyPrecedes(last.upper) else {
        merged.append(range)
        continue
      }
      if last.upper.lexicographicallyPrecedes(range.upper) {
        merged[merged.count - 1] = Range(lower: last.lower, upper: range.upper)
      }
    }
    ranges = merged
  }

  package init(unionOf sets: [KeySet]) {
    self.init(merging: sets.flatMap(\.ranges))
  }

  package func intersection(_ other: KeySet) -> KeySet {
    if ranges.count == 1 && other.ranges.count == 1,
      case (let left, let right) = (ranges[0], other.ranges[0]),
      !left.isPoint && !right.isPoint
    {
      return KeySet(
        lower: left.lower.precedes(right.lower) ? right.lower : left.lower,
        upper: left.upper.precedes(right.upper) ? left.upper : right.upper)
    }
    var result: [Range] = []
    var (mine, theirs) = (ranges[...], other.ranges[...])
    while let left = mine.first, let right = theirs.first {
      let leftEndsFirst = left.upper.lexicographicallyPrecedes(right.upper)
      let lower = left.lower.lexicographicallyPrecedes(right.lower) ? right.lower : left.lower
      let upper = leftEndsFirst ? left.upper : right.upper
      if lower.lexicographicallyPrecedes(upper) {
        result.append(
          left.isPoint
            ? left : right.isPoint ? right : Range(lower: lower, upper: upper))
      }
      if leftEndsFirst { mine.removeFirst() } else { theirs.removeFirst() }
    }
    return KeySet(ranges: result)
  }

  package var complement: KeySet {
    let whole = Self.all.ranges[0]
    let gaps = zip([whole.lower] + ranges.map(\.upper), ranges.map(\.lower) + [whole.upper])
    return KeySet(ranges: gaps.flatMap { KeySet(lower: $0, upper: $1).ranges })
  }

  func isSubset(of other: KeySet) -> Bool { intersection(other.complement).ranges.isEmpty }

  /// Whether any of the values is a string, and so could depend on letter case.
  var hasStrings: Bool { !intersection(KeySet(from: .string, through: .string)).ranges.isEmpty }

  /// The types of value that it has any of.
  package var tags: ValueKey.Tags {
    ValueKey.Tags(
      rawValue: ranges.reduce(0) { tags, range in
        let last = range.isPoint || range.upper.count > 1 ? range.upper[0] : range.upper[0] - 1
        return tags | ((2 << last) - (1 << range.lower[0]))
      })
  }

  package var isAllPoints: Bool { ranges.allSatisfy(\.isPoint) }

  func contains(_ key: ByteView) -> Bool {
    if ranges.count == 1 { return !ranges[0].startsAfter(key) && !ranges[0].endsBefore(key) }
    let position = ranges.firstPosition(notBelow: key)
    return position < ranges.count && !ranges[position].startsAfter(key)
  }

  /// The tags of the type that `key` has.
  private static func tags(like key: [UInt8]) -> ClosedRange<UInt8> {
    switch ValueKey.Tag(rawValue: key[0]) {
    case .false, .true: ValueKey.Tag.false.rawValue...ValueKey.Tag.true.rawValue
    case .negative, .zero, .positive:
      ValueKey.Tag.negative.rawValue...ValueKey.Tag.positive.rawValue
    default: key[0]...key[0]
    }
  }
}

extension [KeySet.Range] {
  /// The position of the first of these sorted ranges that `key` is not beyond; `count` if there is none.
  func firstPosition(notBelow key: ByteView) -> Int {
    indices.partitionPoint { self[$0].endsBefore(key) }
  }
}

extension [UInt8] {
  fileprivate func precedes(_ other: [UInt8]) -> Bool {
    withView { own in other.withView { own.compare($0) < 0 } }
  }

  /// The lowest byte string above every one that starts with this one, or else one above every key.
  var successor: [UInt8] {
    guard let last = lastIndex(where: { $0 != 0xFF }) else {
      let longerThanAnyEntry = 505
      return Array(repeating: 0xFF, count: longerThanAnyEntry)
    }
    var next = Array(self[...last])
    next[last] += 1
    return next
  }
}
