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
      do {
        let deleted = try engine.delete(from: arguments.operands[1]) { collection in
          try arguments.filter(for: collection).map { .matching($0.condition, fields: $0.fields) }
            ?? .ids(ids.map(collection.parseID))
        }
        let counts = deleted.map { "\($0.count.counted("document")) from \($0.collection)" }
        Console.report("Deleted \(counts.joined(separator: ", ")).")
      } catch let error where !(error is UsageError) {
        throw Failure(error, outcome: "Nothing was deleted.", store: arguments.store)
      }
    }
  }
}
