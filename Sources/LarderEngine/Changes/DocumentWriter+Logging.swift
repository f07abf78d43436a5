import LarderJSON

extension DocumentWriter {
  /// Writes a log entry's value, but for its hash, into `entry`. It reads `document`, so for a stored
  /// one it must come before any write.
  static func describe(
    _ operation: ChangeOperation, of document: inout FieldReader, in collection: DocumentCollection,
    into entry: inout ByteBuffer
  ) {
    let isComposite = collection.idFields.count > 1
    entry.truncate()
    entry.append(operation.letter)
    entry.append(bytesOf: collection.prefix.bigEndian)
    for (position, field) in collection.idFields.enumerated() {
      if isComposite { entry.append(position == 0 ? .openBracket : .comma) }
      entry.append(document.value(of: field))
    }
    if isComposite { entry.append(.closeBracket) }
  }

  /// Appends `logEntry` to the log.
  func logChange() throws {
    guard var log = try changeLog() else { return }
    log.last = changedLog == nil ? ChangeLog.sequence(after: log.last) : log.last + 1
    log.count += 1
    try withChangeKey(log.last) { key in
      scratch.seal(logEntry.view, key: key)
      try storage.put(scratch.view, for: key, in: .changes, overwriting: true)
    }
    changedLog = log
    // A large write must not hold more of the log than will be kept.
    if log.count % 1024 == 0 { try trimChangeLog() }
  }

  /// Empties the log, so that every reader has to start over.
  ///
  /// - Parameter isWhole: Whether the log is being enabled, and so has missed nothing unless it was before.
  package func restartChangeLog(isWhole: Bool = false) throws {
    try atomically {
      var last = 0
      // A log that is new, or that is being repaired, has no sound record.
      do { last = try changeLog()?.last ?? 0 } catch StoreError.Code.damaged {}
      let start = ChangeLog.sequence(after: last)
      try storage.deleteAll(withPrefix: [], in: .changes)
      // The key stays when the log is disabled, to show that a later one has missed something.
      let isFirst = try storage.value(for: CatalogKey.changeLog, in: .catalog) == nil
      try storage.put(.empty, for: CatalogKey.changeLog, in: .catalog, overwriting: true)
      changedLog = layout.catalog.keptChanges.map { _ in
        ChangeLog(floor: start, last: start, isWhole: isWhole && isFirst)
      }
    }
  }

  /// Drops the entries beyond those to be kept.
  func trimChangeLog() throws {
    guard var log = try changeLog(), let kept = layout.catalog.keptChanges, log.count > kept else {
      return
    }
    var doomed: [Int] = []
    try storage.scan(.changes, prefix: .empty) { key, _ in
      if key.count == 8 { doomed.append(key.load(Int.self, at: 0).bigEndian) }
      return doomed.count < log.count - kept
    }
    for sequence in doomed { try withChangeKey(sequence) { try storage.delete($0, in: .changes) } }
    (log.floor, log.count, log.isWhole) = (doomed.last ?? log.floor, kept, false)
    changedLog = log
  }

  func writeChangeLog() throws {
    guard changedLog != nil else { return }
    try trimChangeLog()
    guard let log = changedLog else { return }
    logEntry.truncate()
    for number in [log.floor, log.last, log.count] { logEntry.append(bytesOf: number.bigEndian) }
    logEntry.append(log.isWhole ? 1 : 0)
    scratch.seal(logEntry.view, key: CatalogKey.changeLog)
    try storage.put(scratch.view, for: CatalogKey.changeLog, in: .catalog, overwriting: true)
  }
}
