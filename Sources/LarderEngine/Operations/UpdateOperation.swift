import LarderJSON

/// What an operator's update came to.
package struct UpdateOutcome {
  package let matched: Int
  package let changed: Int
  /// About the filter, and about fields that no document had before.
  package let warnings: [String]
}

extension Engine {
  /// Edits documents under every rule, in one transaction.
  ///
  /// - Parameters:
  ///   - name: The collection.
  ///   - edits: What to do to each document, in order.
  ///   - preview: If given, it sees each changed document once all rules have passed, and nothing is kept.
  ///   - select: Says which documents. It is given the collection, since ids are read by its rules.
  package func update(
    in name: String, edits: [DocumentEdit], preview: ((ByteView) throws -> Void)? = nil,
    _ select: (DocumentCollection) throws -> DocumentSelection
  ) throws -> UpdateOutcome {
    struct Previewed: Error {
      let outcome: UpdateOutcome
      let documents: [[UInt8]]
    }
    do {
      return try writing { writer in
        let collection = try writer.collection(named: name)
        let (keys, warnings) = try select(collection).resolve(in: collection, writer)
        let newFields = try writer.hints(for: edits.compactMap(\.path), in: collection)
        let changed = try BatchUpdate(in: collection, with: writer).run(on: keys) { document in
          try edits.reduce(document.json.array) { try $1.applied(to: $0, in: collection) }
        }
        let outcome = UpdateOutcome(
          matched: keys.count, changed: changed.count, warnings: warnings + newFields)
        guard preview != nil else { return outcome }
        try writer.finish()
        throw Previewed(
          outcome: outcome,
          documents: try changed.compactMap {
            try writer.document(at: $0, in: collection)?.json.array
          })
      }
    } catch let previewed as Previewed {
      // A slow reader of the preview must not keep other writers waiting.
      for document in previewed.documents { try document.withView { try preview?($0) } }
      return previewed.outcome
    }
  }
}
