import LarderEngine

extension Command {
  static var delete: Command {
    Command(
      name: "delete", summary: "Delete documents, following the delete rules of their links",
      example: "library.larder books --where 'year < 1900'",
      operands: ["STORE", "COLLECTION", "[ID...]"],
      options: [whereOption], details: expressionHelp
    ) { arguments in
      let ids = arguments.operands.dropFirst(2)
      guard ids.isEmpty == arguments.has("where") else {
        throw UsageError("give either ids or --where")
      }
      let engine = try Engine(path: arguments.store)
      var counts: [String] = []
      do {
        try engine.write { writer in
          let collection = try writer.collection(named: arguments.operands[1])
          let named = try ids.map(collection.parseID)
          let missing = try named.filter { try writer.document(id: $0, in: collection) == nil }
          guard missing.isEmpty else { throw collection.lacks(missing) }
          var keys = named.map(\.key)
          if let filter = try arguments.filter(for: collection) {
            // A misspelt field reads as null everywhere, so `!=` would match every document.
            if let hint = try writer.hints(for: filter.fields, in: collection).first {
              throw Failure(hint)
            }
            keys = try writer.keys(matching: DocumentQuery(filter.condition), in: collection)
          }
          let deleted = try writer.delete(keys, from: collection)
          let others = writer.layout.collections.filter {
            $0 !== collection && deleted[$0.position] != nil
          }
          counts = ([collection] + others).map {
            "\(deleted[$0.position, default: 0].counted("document")) from \($0.name)"
          }
        }
      } catch let error where !(error is UsageError) {
        throw Failure(error, outcome: "Nothing was deleted.", store: arguments.store)
      }
      Console.report("Deleted \(counts.joined(separator: ", ")).")
    }
  }
}
