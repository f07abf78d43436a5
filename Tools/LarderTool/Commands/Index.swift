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
      try arguments.changeRules(naming: isDropping ? [] : fields) { catalog in
        if isDropping {
          guard catalog.dropIndex(on: fields, of: name) else {
            let isLink = catalog[name]?.links.contains { [$0.field] == fields } == true
            throw Failure(
              isLink
                ? "the index on \(label) belongs to its link; drop that with `larder link --drop`"
                : "there is no index on \(label)")
          }
          return "Dropped the index on \(label)."
        }
        let rule = IndexRule(fields: fields, isUnique: arguments.has("unique"))
        guard
          rule.isUnique
            || catalog[name]?.indexes.contains(where: { $0.fields == fields && $0.isUnique })
              != true
        else {
          return "\(label) has a unique index already; drop it first to allow repeats."
        }
        catalog[name]?.indexes.replace(where: { $0.fields == fields }, with: rule)
        return "Indexed \(label)\(rule.isUnique ? ", unique" : "")."
      }
    }
  }
}
