import LarderEngine

extension Arguments {
  /// Runs an operation on the store's rules, and reports the lines that it returns.
  func changeRules(_ change: (Engine) throws -> [String]) throws {
    let engine = try Engine(path: store)
    do {
      for message in try change(engine) { Console.report(message) }
    } catch {
      // The engine's advice is for a Swift programmer, or for a rule that exists.
      let failure = error as? Failure ?? Failure(Failure(error).message)
      throw Failure(failure, outcome: "Nothing was changed.", store: store)
    }
  }
}

extension RuleOutcome {
  /// A line for each field that no document has.
  var warnings: [String] { hints.map { "larder: \($0)" } }
}
