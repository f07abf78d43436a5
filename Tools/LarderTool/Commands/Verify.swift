import LarderEngine

extension Command {
  static var verify: Command {
    Command(
      name: "verify", summary: "Check every page, checksum, index entry, unique rule and link",
      example: "library.larder", operands: ["STORE"],
      options: [
        Option(name: "repair", help: "First rebuild indexes and counts, and nullify dangling links")
      ],
      details: "It prints each problem, and exits with status 1 if there is any."
    ) { arguments in
      let engine = try Engine(
        path: arguments.store, mode: arguments.has("repair") ? .existing : .readOnly)
      // Writing to a file whose pages are damaged could destroy more of it.
      if arguments.has("repair"), try engine.pageProblems().isEmpty {
        do {
          let nullified = try engine.writing { writer in
            try writer.rebuildIndexes()
            return try writer.nullifyDanglingReferences()
          }
          Console.report("Rebuilt every index.")
          if nullified > 0 {
            Console.report(
              "Nullified the references of \(nullified.counted("document")) to documents that are gone."
            )
          }
        } catch StoreError.Code.damaged {
          Console.report("Indexes cannot be rebuilt while a document is damaged.")
        }
      }
      let result = try engine.verify()
      guard result.problemCount == 0 else {
        // The status must say so even if nobody reads the list to its end.
        try? Console.print(result.problems.map(\.printable).joined(separator: "\n"))
        throw Failure(
          "\(arguments.store) has \(result.problemCount.counted("problem"))",
          advice:
            "`larder verify --repair` mends indexes, counts and links that nullify. For damaged documents or pages, restore a backup, or use `larder dump --salvage`."
        )
      }
      Console.report(
        "No problems in \(result.documentCount.counted("document")) and \(result.entryCount.counted("index entry", plural: "index entries"))."
      )
    }
  }
}
