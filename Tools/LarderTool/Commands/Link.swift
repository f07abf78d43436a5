import LarderEngine

extension Command {
  static var link: Command {
    Command(
      name: "link", summary: "Make a field a checked reference to another collection, or drop that",
      example: "library.larder books authorId authors --on-delete cascade",
      operands: ["STORE", "COLLECTION", "FIELD", "[TARGET]"],
      options: [
        Option(
          name: "on-delete", of: DeleteRule.self,
          help: "When the target is deleted; a new link denies unless given"),
        Option(name: "drop", help: "Remove the link; TARGET may be left out"),
      ],
      details: "FIELD holds an id, an array of ids, or null. A link is an index too."
    ) { arguments in
      let field = try UsageError.blaming("FIELD") { try FieldPath(parsing: arguments.operands[2]) }
      let name = arguments.operands[1]
      let label = "\(field.description.quoted) of \(name)"
      if arguments.has("drop") {
        guard !arguments.has("on-delete") else {
          throw UsageError("--on-delete does not go with --drop")
        }
        return try arguments.changeRules { catalog in
          if let target = arguments.operand(3),
            let link = catalog[name]?.links.first(where: { $0.field == field }),
            link.target != target
          {
            throw Failure("\(label) links to \(link.target), not to \(target.quoted)")
          }
          guard catalog.dropLink(field, of: name) else { throw Failure("\(label) is not a link") }
          return "Dropped the link on \(label)."
        }
      }
      guard let target = arguments.operand(3) else { throw UsageError("TARGET is missing") }
      var rule = LinkRule(
        field: field, target: target, onDelete: arguments.choice("on-delete") ?? .deny,
        origin: .tool)
      try arguments.changeRules(naming: [field]) { catalog in
        guard catalog[target] != nil else { throw catalog.noCollection(named: target) }
        // What the flags do not say stays as it is.
        if let old = catalog[name]?.links.first(where: { $0.field == field && $0.target == target })
        {
          rule.onDelete = arguments.choice("on-delete") ?? old.onDelete
          rule.onOwnDelete = old.onOwnDelete
        }
        catalog[name]?.links.replace(where: { $0.field == field }, with: rule)
        return "Linked \(label) to \(target), on delete \(rule.onDelete)."
      }
    }
  }
}
