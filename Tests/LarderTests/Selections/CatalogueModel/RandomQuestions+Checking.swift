import Foundation
import Larder
import TestSupport
import Testing

extension RandomQuestions {
  /// Asks about each type `count` times, and returns the plans that were used.
  func check(_ reader: borrowing some ModelReader & ~Copyable, count: Int) throws -> Set<String> {
    var plans: Set<String> = []
    for _ in 0..<count {
      try plans.formUnion(check(subjects.people, people(depth: random.int(0...3)), in: reader))
      try plans.formUnion(check(subjects.films, films(depth: random.int(0...3)), in: reader))
      try plans.formUnion(check(subjects.ratings, ratings(depth: random.int(0...3)), in: reader))
    }
    return plans
  }

  /// Adds up to two sorts, and perhaps a limit and an offset.
  func listing<M>(of subject: CatalogueSubject<M>, passing test: Test<M>?, windowOdds: Int = 4)
    -> Listing<M>
  {
    var listing = Listing(
      text: "\(M.self) where \(test?.text ?? "true")",
      query: test.map { M.where($0.filter) } ?? M.all,
      ids: test?.ids.sorted() ?? subject.ids)
    var criteria: [(cells: [AnswerCell], direction: SortDirection)] = []
    for _ in 0..<random.int(0...2) {
      let (order, direction) = (random.pick(subject.orders), direction())
      listing.query = order.apply(listing.query, direction)
      listing.text += " by \(order.text) \(direction)"
      let cells = listing.ids.map(order.cells).map { direction == .ascending ? $0.min() : $0.max() }
      criteria.append((cells.map { $0 ?? .null }, direction))
    }
    listing.ids = Self.sorting(listing.ids, by: criteria)
    guard random.oneIn(windowOdds) else { return listing }
    let (limit, offset) = (random.int(0...9), random.oneIn(3) ? random.int(1...3) : 0)
    return Listing(
      text: listing.text + " limit \(limit) offset \(offset)",
      query: listing.query.limit(limit).offset(offset),
      ids: Array(listing.ids.dropFirst(offset).prefix(limit)), isWindow: true)
  }

  private func check<M>(
    _ subject: CatalogueSubject<M>, _ test: Test<M>,
    in reader: borrowing some ModelReader & ~Copyable
  ) throws -> [String] {
    let listing = listing(of: subject, passing: test)
    let plan = try reader.explain(listing.query)
    let comment: Comment = "\(listing.text): \(plan)"
    let (ids, count) = try (reader.fetch(listing.query).map(\.id), reader.count(listing.query))
    #expect(ids == listing.ids, comment)
    #expect(count == listing.ids.count, comment)
    if !listing.isWindow && random.oneIn(3) {
      var (paged, token): ([Int], String?) = ([], nil)
      repeat {
        let page = try reader.page(listing.query, size: random.int(3...15), after: token)
        (paged, token) = (paged + page.items.map(\.id), page.next)
      } while token != nil && paged.count <= ids.count
      #expect(paged == listing.ids, comment)
    }
    let source = random.oneIn(2) ? listing : self.listing(of: subject, passing: nil)
    let (first, second) = (random.pick(subject.selectable), random.pick(subject.selectable))
    let (key, other) = (random.pick(subject.keys), random.pick(subject.keys))
    let summary = random.oneIn(3) ? subject.summaries[0] : random.pick(subject.summaries)
    let order = random.pick(subject.summaries)
    return try [
      plan, checkSelection(first, second, of: source, in: reader),
      checkGroups(by: key, other, summary, order, of: source, in: reader),
    ]
  }

  private func checkSelection<M>(
    _ first: some SubjectValue<M>, _ second: some SubjectValue<M>, of listing: Listing<M>,
    in reader: borrowing some ModelReader & ~Copyable
  ) throws -> String {
    let selection = listing.query.select(first.value, second.value)
    let plan = try reader.explain(selection)
    let comment: Comment = "\(first.text), \(second.text) of \(listing.text): \(plan)"
    let expected = listing.ids.map { first.cells($0) + second.cells($0) }
    let rows = try reader.fetch(selection).map { AnswerCell.row($0) }
    #expect(rows == expected, comment)
    guard !listing.isWindow && random.oneIn(3) else { return plan }
    let start = try reader.page(selection, size: 4)
    let rest = try start.next.map { try reader.page(selection, size: 1000, after: $0).items } ?? []
    let paged = (start.items + rest).map { AnswerCell.row($0) }
    #expect(paged == expected, comment)
    return plan
  }

  private func checkGroups<M>(
    by key: some SubjectValue<M>, _ other: some SubjectValue<M>, _ summary: some SubjectSummary<M>,
    _ order: some SubjectSummary<M>, of listing: Listing<M>,
    in reader: borrowing some ModelReader & ~Copyable
  ) throws -> String {
    let total = AnswerCell(try reader.value(summary.value, of: listing.query))
    #expect(total == summary.cell(listing.ids), "\(summary.text) of \(listing.text)")

    let hasTwoKeys = random.oneIn(3)
    var members: [[AnswerCell]: [Int]] = [:]
    for id in listing.ids {
      let rests = hasTwoKeys ? Set(other.cells(id)).map { [$0] } : [[]]
      for cell in Set(key.cells(id)) {
        for rest in rests { members[[cell] + rest, default: []].append(id) }
      }
    }
    let (byValue, byKey) = (
      random.oneIn(2) ? direction() : nil, random.oneIn(3) ? direction() : nil
    )
    let (limit, offset) = random.oneIn(3) ? (random.int(0...5), random.int(0...2)) : (nil, 0)
    var groups = members.sorted { $0.key.lexicographicallyPrecedes($1.key) }
    if byKey == .descending { groups.reverse() }
    if let byValue {
      groups = Self.sorting(groups, by: [(groups.map { order.cell($0.value) }, byValue)])
    }
    let expected = groups.dropFirst(offset).prefix(limit ?? .max).map {
      $0.key + [AnswerCell($0.value.count), summary.cell($0.value)]
    }

    func arranged<each Key>(_ groups: QueryGroups<M, repeat each Key>) -> QueryGroups<
      M, repeat each Key
    > {
      var groups = groups.offset(offset)
      if let byValue { groups = groups.sorted(by: order.value, byValue) }
      if let byKey { groups = groups.sortedByKey(byKey) }
      if let limit { groups = groups.limit(limit) }
      return groups
    }
    let (rows, plan) =
      hasTwoKeys
      ? try Self.run(
        arranged(listing.query.grouped(by: key.value, other.value)).select(.count, summary.value),
        in: reader)
      : try Self.run(
        arranged(listing.query.grouped(by: key.value)).select(.count, summary.value), in: reader)
    #expect(
      rows == expected,
      """
      \(summary.text) for each \(key.text)\(hasTwoKeys ? ", " + other.text : "") of \(listing.text), \
      by \(order.text) \(byValue as Any), by key \(byKey as Any), \(limit as Any) after \(offset): \(plan)
      """)
    return plan
  }

  private static func run<M, Row>(
    _ selection: QuerySelection<M, Row>, in reader: borrowing some ModelReader & ~Copyable
  ) throws -> ([[AnswerCell]], String) {
    try (reader.fetch(selection).map { AnswerCell.row($0) }, reader.explain(selection))
  }

  private func direction() -> SortDirection { random.pick([.ascending, .descending]) }

  /// Each criterion has a cell for each item. Ties keep their order.
  private static func sorting<Item>(
    _ items: [Item], by criteria: [(cells: [AnswerCell], direction: SortDirection)]
  ) -> [Item] {
    items.indices.sorted { left, right in
      for (cells, direction) in criteria where cells[left] != cells[right] {
        return (cells[left] < cells[right]) == (direction == .ascending)
      }
      return left < right
    }.map { items[$0] }
  }
}
