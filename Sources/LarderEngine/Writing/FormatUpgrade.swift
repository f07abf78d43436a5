import LarderJSON

/// Takes a store to the newest format, by building every index again. No document changes.
package struct FormatUpgrade {
  /// The most documents that a refusal names.
  private static var mostNamed: Int { 20 }

  let writer: DocumentWriter

  package init(writer: DocumentWriter) {
    self.writer = writer
  }

  /// Upgrades the store unless it is in the newest format, if no other process stands in the way.
  ///
  /// - Returns: How many documents have an expiry in the future that format 1 did not read as a date.
  /// - Throws: `unsupportedFormat`, naming the documents, if the new keys would make one expire now or
  ///   two clash.
  @discardableResult
  package func run() throws -> Int {
    guard writer.layout.format < .newest else { return 0 }
    try writer.approveFormatChange("upgrading it to format \(StoreFormat.newest.rawValue)")
    let editor = CatalogEditor(writer: writer, policy: .maintenance)
    return try writer.failingTransactionOnError {
      try editor.replaceRecord(
        with: writer.layout.record.assigningPrefixes(
          for: writer.layout.catalog.converted(to: .newest)))
      try editor.buildStaleIndexes()
      var (problems, problemCount, laterCount): ([String], Int, Int) = ([], 0, 0)
      func note(_ problem: String) {
        problemCount += 1
        if problems.count < Self.mostNamed { problems.append(problem) }
      }
      for collection in writer.layout.collections where collection.expires {
        let fields = FieldReader()
        try writer.scan(collection) { document in
          guard Self.gainsExpiry(fields.read(document.json), in: collection) else { return true }
          guard writer.isExpired(document, in: collection) else {
            laterCount += 1
            return true
          }
          note("\(collection.label(collection.id(of: document))) would expire")
          return true
        }
      }
      for collection in writer.layout.collections {
        // An expired document is gone, so its unique values must not stand in the way.
        if collection.expires {
          var hasClash = false
          try forEachClash(in: collection) { _ in hasClash = true }
          if hasClash && problemCount == 0 { try writer.sweep(collection) }
        }
        try forEachClash(in: collection) { note($0.message) }
      }
      guard problemCount > 0 else { return laterCount }
      let more = problemCount > problems.count ? "; and \(problemCount - problems.count) more" : ""
      throw Self.refusal(problems.joined(separator: "; ") + more)
    }
  }

  /// Refuses a document from a format 1 dump that has expired only as a newer format reads it.
  package static func checkExpiry(
    of document: FieldReader, id: DocumentID, in collection: DocumentCollection,
    reader: DocumentReader
  ) throws {
    guard gainsExpiry(document, in: collection),
      reader.isExpired(
        StoredDocument(key: id.key, json: document.json, revision: 0), in: collection)
    else { return }
    throw refusal("\(collection.label(id)) would expire")
  }

  private func forEachClash(in collection: DocumentCollection, _ body: (StoreError) -> Void) throws
  {
    for index in collection.uniqueIndexes {
      try IndexLookup(index: index, collection: collection, reader: writer).forEachClash(body)
    }
  }

  private static func gainsExpiry(_ document: FieldReader, in collection: DocumentCollection)
    -> Bool
  {
    guard let field = collection.expiryIndex?.fields[0] else { return false }
    let isDate = [StoreFormat.one, collection.format].map { format in
      ValueKey.make(
        document.value(of: field), as: KeyEncoding(field.encoding.kind, format: format))[0]
        == ValueKey.Tag.date.rawValue
    }
    return isDate == [false, true]
  }

  private static func refusal(_ problems: String) -> StoreError {
    StoreError(
      .unsupportedFormat,
      "format \(StoreFormat.newest.rawValue) reads some values as format 1 did not: \(problems)",
      advice: "Change or delete those documents first.")
  }
}
