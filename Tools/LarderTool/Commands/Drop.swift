import LarderEngine

extension Command {
  static var drop: Command {
    Command(
      name: "drop", summary: "Remove a collection with its documents, indexes and links",
      example: "library.larder drafts", operands: ["STORE", "COLLECTION"],
      details: "It is refused while another collection links to this one. No delete rule runs."
    ) { arguments in
      try arguments.changeRules { catalog in
        try catalog.dropCollection(arguments.operands[1])
        return "Dropped \(arguments.operands[1])."
      }
    }
  }
}
