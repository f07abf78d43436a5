extension Engine {
  /// Deletes documents under their delete rules, in one transaction.
  ///
  /// `select` is given the collection, since ids are read by its rules.
  ///
  /// - Returns: How many went from that collection, and from each other one that lost any; and warnings
  ///   about the filter.
  package func delete(from name: String, _ select: (DocumentCollection) throws -> DocumentSelection)
    throws -> (counts: [(collection: String, count: Int)], warnings: [String])
  {
    try writing { writer in
      let collection = try writer.collection(named: name)
      let (keys, warnings) = try select(collection).resolve(in: collection, writer)
      let deleted = try writer.delete(keys, from: collection)
      let others = writer.layout.collections.filter {
        $0 !== collection && deleted[$0.position] != nil
      }
      return (([collection] + others).map { ($0.name, deleted[$0.position, default: 0]) }, warnings)
    }
  }
}
