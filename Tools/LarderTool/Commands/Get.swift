import LarderEngine
import LarderJSON

extension Command {
  static var get: Command {
    Command(
      name: "get", summary: "Print documents by id, one a line",
      example: "library.larder books 7 12", operands: ["STORE", "COLLECTION", "ID..."],
      details: "An id of several fields is written with commas, as 1,3402, or as a JSON array."
    ) { arguments in
      try Engine(path: arguments.store).read { transaction in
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
    var parts: [DocumentID?] = []
    if word.hasPrefix("[") {
      try? word.withView {
        try $0.forEachElement { element in
          parts.append(DocumentID(json: element))
          return true
        }
      }
    } else {
      parts = word.split(separator: ",", omittingEmptySubsequences: false).map {
        DocumentID(String($0))
      }
    }
    guard parts.count == idFields.count && !parts.contains(nil) else {
      throw UsageError(
        "an id of \(name) has \(idFields.count) parts (\(rules.id.label)), unlike \(word.quoted)")
    }
    return .composite(parts.compactMap { $0 })
  }

  func lacks(_ ids: [DocumentID]) -> Failure {
    Failure(
      "\(name) has no document with the id \(ids.prefix(10).map(\.label).joined(separator: " or "))"
    )
  }
}
