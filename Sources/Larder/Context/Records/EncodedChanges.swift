import LarderPlatform

/// Keeps one collection's pending changes as JSON, encoding each only when a query needs it.
///
/// Most queries read no list of related models, and for those a long list is left out or left as it was.
final class EncodedChanges {
  /// The records that have changed since they were last encoded.
  private var waiting: [Record] = []
  /// Those whose JSON is right but for a long list.
  private var waitingForLists: [ObjectIdentifier: Record] = [:]
  /// The call that has asked for the lists. While it runs, a query inside it must not take them away.
  private weak var readerOfLists: Scope?
  /// For each long stored document, what its type does not know of it, so that it is read only once.
  private var unknownFields: [DocumentKey: (revision: UInt64?, json: [UInt8])] = [:]
  private var unsaved: UnsavedDocuments?

  func add(_ record: Record) {
    record.awaitsEncoding = true
    waiting.append(record)
  }

  func addLongListChange(of record: Record) {
    if !record.awaitsEncoding { waitingForLists[ObjectIdentifier(record)] = record }
  }

  func includeLongLists(for scope: Scope) {
    if readerOfLists == nil { readerOfLists = scope }
    guard !waitingForLists.isEmpty else { return }
    for record in waitingForLists.values where !record.awaitsEncoding { add(record) }
    waitingForLists = [:]
  }

  func forget() {
    for record in waiting { record.awaitsEncoding = false }
  }

  /// Nil if there are none.
  func documents(in collection: DocumentCollection, of table: RecordTable, reader: DocumentReader)
    throws -> UnsavedDocuments?
  {
    // Another process can change the collection's rules between two calls.
    if let unsaved, unsaved.collection !== collection {
      self.unsaved = nil
      for record in table.changed where !record.awaitsEncoding { add(record) }
    }
    let documents = unsaved ?? UnsavedDocuments(of: collection)
    unsaved = documents
    var writer = _Writer()
    while let record = waiting.last {
      // A record that has lost its id to a new model must not undo that one's change.
      let current = record.hasChange ? record : table[record.key] ?? record
      writer.longLists = readerOfLists == nil ? .unwanted : .wanted
      if current.hasChange {
        let json = try json(of: current, in: collection, reader: reader, using: &writer)
        documents.set(json, at: record.key)
      } else {
        documents.withdraw(record.key)
      }
      waiting.removeLast().awaitsEncoding = false
      if writer.longLists == .leftOut { addLongListChange(of: current) }
    }
    return documents.isEmpty ? nil : documents
  }

  /// What a save would store; nil for a delete.
  private func json(
    of record: Record, in collection: DocumentCollection, reader: DocumentReader,
    using writer: inout _Writer
  ) throws -> [UInt8]? {
    guard let content = record.pendingContent else { return nil }
    let json = try content.json(of: record, using: &writer)
    guard record.isStored, case .model = content, let type = record.type, type.shape != nil else {
      return json
    }
    func merging(_ old: ByteView) throws -> [UInt8] {
      try json.withView { try type.merging(unknownFieldsOf: old, into: $0) } ?? json
    }
    if let known = unknownFields[record.key], known.revision == record.revision {
      return try known.json.withView(merging)
    }
    guard let old = try reader.document(at: record.key, in: collection)?.json else { return json }
    if old.count > StoredIDs.shortSize {
      unknownFields[record.key] = (record.revision, try type.unknownFields(of: old))
    }
    return try merging(old)
  }
}
