import LarderEngine

extension Arguments {
  /// Changes the rules of the collection in the second operand, and reports what `change` returns.
  func changeRules(naming fields: [FieldPath] = [], _ change: (inout Catalog) throws -> String)
    throws
  {
    let engine = try Engine(path: store)
    var messages: [String] = []
    do {
      try engine.write { writer in
        messages = try writer.hints(for: fields, in: writer.collection(named: operands[1])).map {
          "larder: \($0)"
        }
        try writer.changeRules { messages.append(try change(&$0)) }
      }
    } catch {
      // The engine's advice is for a Swift programmer, or for a rule that exists.
      let failure = error as? Failure ?? Failure(Failure(error).message)
      throw Failure(failure, outcome: "Nothing was changed.", store: store)
    }
    for message in messages { Console.report(message) }
  }
}
