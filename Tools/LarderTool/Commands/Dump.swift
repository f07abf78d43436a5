import LarderEngine

extension Command {
  static var dump: Command {
    Command(
      name: "dump", summary: "Write a collection or the whole store as JSON",
      example: "library.larder books --format jsonl -o books.jsonl",
      operands: ["STORE", "[COLLECTION]"],
      options: [
        Option(
          name: "format", of: DumpFormat.self,
          help: "An array, or one document a line; json unless given"),
        Option(name: "pretty", help: "Indent the JSON"),
        Option(
          name: "output", short: "o", value: "FILE", help: "Replace FILE, once the dump is complete"
        ),
      ],
      details: """
        A dump is one snapshot, and does not hold up writers. A dump of the whole store carries
        its indexes and links, and `larder load` restores it. If the store keeps a change log, the
        snapshot's position goes to standard error, for `larder changes --since`.
        """
    ) { arguments in
      let name = arguments.operand(1)
      let format: DumpFormat = arguments.choice("format") ?? .json
      if format == .jsonl && name == nil { throw UsageError("--format jsonl needs a COLLECTION") }
      if format == .jsonl && arguments.has("pretty") {
        throw UsageError("--pretty does not go with --format jsonl")
      }

      let engine = try Engine(path: arguments.store, mode: .readOnly)
      let file = try arguments["output"].flatMap {
        $0 == "-" || $0 == "/dev/stdout" ? nil : try OutputFile(replacing: $0, for: arguments.store)
      }
      if let draft = file?.draftPath { Interruption.removes([draft]) }
      let progress = ProgressBar(isWanted: file != nil || !ProgressBar.outputIsTerminal)
      defer { progress.erase() }
      try engine.read { transaction in
        var dumper = Dumper(
          from: transaction, to: file ?? Console.output(), format: format,
          pretty: arguments.has("pretty"))
        let total = try dumper.documentCount(of: name)
        if progress.isVisible {
          dumper.onDocument = { progress.advance { Double($0) / Double(total) } }
        }
        let position = try transaction.changeLog()?.last
        try dumper.dump(name)
        progress.erase()
        if let position { Console.report("Dumped at position \(position) of the change log.") }
      }
    }
  }
}
