/// The stages that every change to a document passes through, once its rules have allowed it.
///
///     prepare: indexes, observer            reads the old document, writes nothing, may refuse
///     apply:   document, indexes, observer  must not be left half done
struct MutationPipeline: ~Copyable {
  let observer: any WriteObserver
  /// The collections that have had a mutation.
  private(set) var changed: Region = .nothing
  /// Nil unless it wants to hear of each document.
  private var recentChanges: RecentChanges?
  private var table: DocumentTable = DocumentTable()
  private var indexes: IndexUpdater

  init(kinds: IndexKinds, observer: any WriteObserver, recentChanges: RecentChanges?) {
    self.observer = observer
    self.recentChanges = recentChanges
    indexes = IndexUpdater(kinds: kinds)
  }

  var isHoldingBackEntries: Bool { indexes.isHoldingBack }

  mutating func prepare(_ mutation: Mutation, in reader: DocumentReader) throws {
    try indexes.prepare(mutation, in: reader)
    if reader.layout.hasChangeLog { observer.prepare(mutation) }
  }

  /// Both stages, for a new document that no index reads differently from the old.
  mutating func rewrite(_ mutation: Mutation, in reader: DocumentReader) throws {
    let isLogged = reader.layout.hasChangeLog
    if isLogged { observer.prepare(mutation) }
    _ = try table.apply(mutation, in: reader.storage)
    noteChange(mutation, in: reader)
    if isLogged { try observer.didApply(in: reader) }
  }

  /// Returns the document's revision; nil if an insert found its key taken, and changed nothing.
  mutating func apply(_ mutation: Mutation, in reader: DocumentReader) throws -> UInt64? {
    guard let revision = try table.apply(mutation, in: reader.storage) else { return nil }
    noteChange(mutation, in: reader)
    try indexes.apply(in: reader)
    if reader.layout.hasChangeLog { try observer.didApply(in: reader) }
    return revision
  }

  func count(of collection: DocumentCollection, in reader: DocumentReader) throws -> Int {
    try table.count(of: collection, in: reader.storage)
  }

  mutating func flushIndexes(in reader: DocumentReader) throws { try indexes.flush(in: reader) }

  /// Writes all that any stage holds back.
  mutating func flush(in reader: DocumentReader) throws {
    try indexes.flush(in: reader)
    try table.flush(reader.layout, in: reader.storage)
    try observer.flush(in: reader)
  }

  /// It must come after `flush`, and before the layout is replaced.
  mutating func forgetIndexes() { indexes.reset() }

  private mutating func noteChange(_ mutation: Mutation, in reader: DocumentReader) {
    let prefix = mutation.collection.prefix
    changed.add(prefix)
    if recentChanges?.add(mutation.key, in: prefix, of: reader.storage.snapshotID) == false {
      recentChanges = nil
    }
  }
}
