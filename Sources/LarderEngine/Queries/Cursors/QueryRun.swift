/// What the cursors of one run of a query all refer to.
final class QueryRun {
  let query: DocumentQuery
  let conjuncts: [Condition]
  let collection: DocumentCollection
  let reader: DocumentTransaction
  /// Whether each result is checked against its document. In a write, any may be about to be changed.
  let distrustsIndexes: Bool

  init(
    _ query: DocumentQuery, in collection: DocumentCollection, reader: DocumentTransaction,
    isCounting: Bool = false
  ) {
    self.query = query
    self.collection = collection
    self.reader = reader
    conjuncts = query.condition.conjuncts
    distrustsIndexes = query.distrustsIndexes || (reader.fixedSnapshotID == nil && !isCounting)
  }
}
