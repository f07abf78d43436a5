/// The cursor that a query starts with, and the rivals that it gives way to if one proves shorter.
///
/// Reading in the right order stops as soon as the limit is filled, which may be soon or very late.
/// Reading the narrowest way costs every match. Nothing says beforehand which is cheaper, so the query
/// starts in order, and counts the rivals' entries as it goes. When one runs out, that one finishes the
/// query. The cost is then within a small factor of the better way's.
struct PathChoice {
  /// About how many steps of a join cost as much as testing one document against it.
  private static var joinStepsForOneTest: Int { 16 }

  private(set) var cursor: any CandidateCursor
  private(set) var rivals: [any CandidateCursor] = []

  init(only cursor: any CandidateCursor) {
    self.cursor = cursor
  }

  /// - Parameters:
  ///   - all: What a plan has bound.
  ///   - conjuncts: How many the query has.
  ///   - needsOrder: False if results may come in any order.
  ///   - hasLimit: Whether the query may stop early.
  ///   - total: Counts the collection's documents.
  init(
    among all: [any CandidateCursor], conjuncts: Int, needsOrder: Bool, hasLimit: Bool,
    total: () throws -> Int
  ) throws {
    cursor = all[0]
    guard all.count > 1 else { return }
    func isOrdered(_ cursor: any CandidateCursor) -> Bool {
      !needsOrder || cursor.traits.order != .unrelated
    }
    let narrow = Self.narrow(among: all)
    // A narrow cursor that is not listed is part of an intersection, and cannot also race against it.
    let wide = all.filter { !$0.traits.isNarrow }.sorted { $0.traits.order > $1.traits.order }
    let ordered = (narrow + wide).first(where: isOrdered)
    guard let best = narrow.first else {
      if needsOrder, let ordered { cursor = ordered }
      return
    }
    if hasLimit, let ordered {
      cursor = ordered
      // Results that come in no order have no position for a rival to go on from.
      if !needsOrder {
        cursor =
          best.traits.covered.count == conjuncts
          ? best : try Self.narrowest(of: narrow, upTo: 1024) ?? best
      } else if ordered.traits.covered.count < conjuncts {
        rivals = narrow.filter { $0 !== ordered }
      }
    } else if narrow.contains(where: \.traits.isJoin) {
      // The other side may be so much larger that testing every document of this one is less work.
      let race = try Race(among: narrow)
      defer { race.close() }
      cursor = try race.run(steps: Self.joinStepsForOneTest * total() + 64) ?? all[0]
    } else {
      cursor =
        best.traits.covered.count == conjuncts
        ? best : try Self.narrowest(of: narrow, upTo: .max) ?? best
    }
  }

  /// The cursor for one branch of an `or`, or for the inner side of a join. Counting is bounded, since
  /// the whole may not be used.
  static func forPart(_ all: [any CandidateCursor], conjuncts: Int) throws -> any CandidateCursor {
    let narrow = narrow(among: all)
    guard let best = narrow.first else { return all[0] }
    return best.traits.covered.count == conjuncts
      ? best : try narrowest(of: narrow, upTo: 1024) ?? best
  }

  /// The cursor that is likely to finish the query, found without running it.
  ///
  /// Reading in order stops after about wanted × total ÷ matches documents, so it is the cheaper way
  /// once the matches pass the root of wanted × total.
  func likelyCursor(wanted: Int, total: Int) throws -> any CandidateCursor {
    let turningPoint = Int(min((Double(wanted) * Double(total)).squareRoot(), 1e15)) + 64
    let race = try Race(among: rivals)
    defer { race.close() }
    return try race.run(steps: turningPoint) ?? cursor
  }

  /// Nil if none ends within `steps`.
  static func narrowest(of cursors: [any CandidateCursor], upTo steps: Int) throws -> (
    any CandidateCursor
  )? {
    guard cursors.count > 1 else { return cursors.first }
    let race = try Race(among: cursors)
    defer { race.close() }
    return try race.run(steps: steps)
  }

  /// The cursors that skip documents, the most promising first. Those in key order become one.
  private static func narrow(among all: [any CandidateCursor]) -> [any CandidateCursor] {
    func merit(_ cursor: any CandidateCursor) -> (Int, CursorTraits.Order) {
      (cursor.traits.covered.count, cursor.traits.order)
    }
    let narrow = all.filter(\.traits.isNarrow).sorted { merit($0) > merit($1) }
    var (parts, covered): ([any CandidateCursor], Set<Int>) = ([], [])
    for cursor in narrow
    where cursor.traits.isInKeyOrder && !covered.isSuperset(of: cursor.traits.covered) {
      parts.append(cursor)
      covered.formUnion(cursor.traits.covered)
    }
    guard parts.count > 1 else { return narrow }
    let others = narrow.filter { cursor in !parts.contains { $0 === cursor } }
    return ([IntersectionCursor(parts)] + others).sorted { merit($0) > merit($1) }
  }
}

/// Steps several cursors in turn, to learn which ends first at no more than that one's cost for each.
final class Race {
  private let cursors: [any CandidateCursor]
  /// How many steps each has taken.
  private(set) var steps: Int = 0

  init(among cursors: [any CandidateCursor]) throws {
    self.cursors = cursors
    do {
      for cursor in cursors { try cursor.start(.measuring) }
    } catch {
      close()
      throw error
    }
  }

  var name: String { cursors.map(\.name).joined(separator: ", ") }

  /// Returns the first that ends within this many more steps.
  func run(steps more: Int) throws -> (any CandidateCursor)? {
    var left = cursors.isEmpty ? 0 : more
    while left > 0 {
      // Turns grow with the race, so that they are few and the last wastes little.
      var turn = min(left, 4 + steps / 8)
      var winner: (any CandidateCursor)?
      for cursor in cursors {
        if case let taken = try cursor.skip(turn), taken < turn { (winner, turn) = (cursor, taken) }
      }
      steps += turn
      if let winner { return winner }
      left -= turn
    }
    return nil
  }

  func close() { for cursor in cursors { cursor.close() } }
}
