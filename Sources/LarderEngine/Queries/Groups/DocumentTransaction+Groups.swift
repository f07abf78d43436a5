extension DocumentTransaction {
  /// Puts a query's results in groups.
  ///
  /// - Returns: The groups, and what each step did.
  package final func groups(
    _ grouping: Grouping, of query: DocumentQuery, in collection: DocumentCollection
  ) throws -> (table: GroupTable, steps: [QueryStep]) {
    var query = query
    if query.limit == nil && query.offset == 0 { (query.sort, query.ignoresOrder) = ([], true) }
    if let plan = try IndexOnlyGroups.plan(grouping, of: query, in: collection, reader: self) {
      do {
        let table = GroupTable(for: grouping)
        let read = QueryStep(name: plan.name, rows: try plan.add(to: table))
        return (table, [read, QueryStep(name: "groups", rows: table.count)])
      } catch is UnexpectedValue {
        // The index has a value that only its document can explain.
      }
    }
    let (table, row) = (GroupTable(for: grouping), QueryRow(in: collection, reader: self))
    let results = try results(of: query, in: collection)
    defer { results.close() }
    while let document = try results.next() { try table.add(row.read(document)) }
    return (table, results.steps.dropLast() + [QueryStep(name: "groups", rows: table.count)])
  }

  /// How `groups` would find the documents.
  package final func explain(
    _ grouping: Grouping, of query: DocumentQuery, in collection: DocumentCollection
  ) throws -> String {
    var query = query
    if query.limit == nil && query.offset == 0 { (query.sort, query.ignoresOrder) = ([], true) }
    return try IndexOnlyGroups.plan(grouping, of: query, in: collection, reader: self)?.name
      ?? explain(query, in: collection)
  }
}

extension IndexOnlyGroups {
  fileprivate var name: String { "\(OrderedIndex.describe(index)) alone" }
}
