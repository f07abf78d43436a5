import LarderEngine
import LarderJSON

extension Command {
  static var get: Command {
    Command(
      name: "get", summary: "Print documents by id, one a line",
      example: "library.larder books 7 12", operands: ["STORE", "COLLECTION", "ID..."],
      details: "An id of several fields is written with commas, as 1,3402, or as a JSON array."
    ) { arguments in
      try Engine(path: arguments.store, mode: .readOnly).read { transaction in
        let collection = try transaction.collection(named: arguments.operands[1])
        let output = Console.output()
        var missing: [DocumentID] = []
        for id in try arguments.operands.dropFirst(2).map(collection.parseID) {
          if let document = try transaction.document(id: id, in: collection) {
            try output.writeLine(document.json)
          } else {
            missing.append(id)
          }
        }
        try output.finish()
        guard missing.isEmpty else { throw collection.lacks(missing) }
      }
    }
  }
}

extension DocumentCollection {
  /// An id as the command line gives it.
  func parseID(_ word: String) throws -> DocumentID {
    guard idFields.count > 1 else { return DocumentID(word) }
    let id =
      word.hasPrefix("[")
      ? word.withView(DocumentID.init(jsonOrParts:))
      : .composite(
        word.split(separator: ",", omittingEmptySubsequences: false).map { DocumentID(String($0)) })
    guard case .composite(let parts) = id, parts.count == idFields.count else {
      throw UsageError(
        "an id of \(name) has \(idFields.count) parts (\(rules.id.label)), unlike \(word.quoted)")
    }
    return .composite(parts)
  }

  func lacks(_ ids: [DocumentID]) -> Failure {
    Failure(
      "\(name) has no document with the id \(ids.prefix(10).map(\.label).joined(separator: " or "))"
    )
  }
}
