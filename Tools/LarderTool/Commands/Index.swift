import LarderEngine

extension Command {
  static var index: Command {
    Command(
      name: "index", summary: "Build or drop an index",
      example: "library.larder books isbn --unique",
      operands: ["STORE", "COLLECTION", "FIELD[,FIELD]"],
      options: [
        Option(
          name: "unique",
          help: "Refuse two documents with the same value; null and missing are free"),
        Option(name: "drop", help: "Remove the index"),
      ],
      details: "Programs that have the store open keep the index up from their next write."
    ) { arguments in
      let fields = try UsageError.blaming("FIELD") { try FieldPath.list(arguments.operands[2]) }
      let isDropping = arguments.has("drop")
      guard !(isDropping && arguments.has("unique")) else {
        throw UsageError("--unique does not go with --drop")
      }
      let name = arguments.operands[1]
      let label = "\(fields.label.quoted) of \(name)"
      try arguments.changeRules { engine in
        if isDropping {
          switch try engine.dropIndex(on: fields, of: name) {
          case .dropped: return ["Dropped the index on \(label)."]
          case .missing: throw Failure("there is no index on \(label)")
          case .belongsToLink:
            throw Failure(
              "the index on \(label) belongs to its link; drop that with `larder link --drop`")
          }
        }
        let isUnique = arguments.has("unique")
        let outcome = try engine.makeIndex(on: fields, of: name, isUnique: isUnique)
        let message =
          outcome.rule.isUnique == isUnique
          ? "Indexed \(label)\(isUnique ? ", unique" : "")."
          : "\(label) has a unique index already; drop it first to allow repeats."
        return outcome.warnings + [message]
      }
    }
  }
}
