import LarderJSON

/// How a walk over an ordered index gives the order that a query asks for.
///
/// The index's first columns are each held to one value, and the next ones follow the sort.
struct EntryOrder {
  /// Neighbouring columns that are sorted in the same direction.
  struct Run {
    /// How many columns there are from the first of the index to the end of the run.
    let end: Int
    let isDescending: Bool
  }

  /// What each step of the query's sort is to the index.
  enum Step {
    /// The column at this position, which has only one value.
    case fixed(Int)
    case sorted
  }

  /// The order of the entries as they are stored.
  static var natural: EntryOrder { EntryOrder() }

  private(set) var quality: CursorTraits.Order = .unrelated
  /// The last one goes on to the end of the entry. None means one rising run.
  private(set) var runs: [Run] = []
  /// Entries that agree in this many columns are in no useful order; nil if there are no such ties.
  private(set) var tieColumns: Int?
  private(set) var sortedColumns: Int = 0
  /// The steps of the sort that the index follows, with their directions.
  private var steps: [(step: Step, isDescending: Bool)] = []
  private var fixedColumns: Int = 0

  /// How many steps of the sort the index follows.
  var stepCount: Int { steps.count }

  private init() {}

  /// - Parameters:
  ///   - sort: The query's steps, each as the position of its column if the index has one.
  ///   - keyOrder: How the last ties are broken.
  ///   - columns: How many the index has.
  ///   - fixedColumns: How many at the start are held to one value.
  init(
    sort: [(column: Int?, isDescending: Bool)], keyOrder: KeyOrder, columns: Int, fixedColumns: Int
  ) {
    self.fixedColumns = fixedColumns
    for (column, isDescending) in sort {
      guard let column, column <= fixedColumns + sortedColumns else { break }
      guard column == fixedColumns + sortedColumns else {
        // A column that is sorted twice would need no second look, but is too rare to plan for.
        guard column < fixedColumns else { break }
        steps.append((.fixed(column), isDescending))
        continue
      }
      steps.append((.sorted, isDescending))
      sortedColumns += 1
      addRun(endingAt: column + 1, isDescending: isDescending)
    }
    if steps.count == sort.count && fixedColumns + sortedColumns == columns && keyOrder != .other {
      quality = .exact
      if keyOrder == .descending || !runs.isEmpty {
        addRun(endingAt: columns + 1, isDescending: keyOrder == .descending)
      }
    } else if sortedColumns > 0 {
      (quality, tieColumns) = (.exceptTies, fixedColumns + sortedColumns)
    }
  }

  /// The start of the entry at a query's position, as far as the order goes; nil if it is not in this walk.
  ///
  /// A position has the key of each sort step, inverted if it descends, and last the document's key.
  func entry(at position: [UInt8], fixedValues: [UInt8]) -> [UInt8]? {
    guard quality != .unrelated && position.count >= 16 else { return nil }
    var entry = fixedValues
    var rest = position.dropLast(16)
    for (step, isDescending) in steps {
      let keys = rest.map { isDescending ? ~$0 : $0 }
      let key = keys.prefix(keys.withView { ValueKey.end(ofKeyAt: 0, in: $0) })
      rest = rest.dropFirst(key.count)
      guard case .fixed(let column) = step else {
        entry += key
        continue
      }
      let (start, end) = fixedValues.withView {
        (Self.end(of: column, in: $0), Self.end(of: column + 1, in: $0))
      }
      guard fixedValues[start..<end] == key else { return nil }
    }
    guard entry.count < IndexEntry.longestValue else {
      return Array(entry.prefix(IndexEntry.longestValue))
    }
    return quality == .exact ? entry + position.suffix(16) : entry
  }

  /// Where the first `columns` keys of an entry's value end.
  @inline(__always)
  static func end(of columns: Int, in value: ByteView) -> Int {
    var offset = 0
    for _ in 0..<columns { offset = ValueKey.end(ofKeyAt: offset, in: value) }
    return offset
  }

  private mutating func addRun(endingAt end: Int, isDescending: Bool) {
    if runs.last?.isDescending == isDescending { runs.removeLast() }
    runs.append(Run(end: end, isDescending: isDescending))
  }
}
