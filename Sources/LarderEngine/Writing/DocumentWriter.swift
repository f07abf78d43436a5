import LarderJSON
import LarderPlatform

/// The one write path. It asks the rules about each change, and passes it on as a `Mutation`.
///
/// A refused write changes nothing and the transaction goes on. A failure after a write has begun
/// to change things makes the whole transaction fail, even if the caller catches it.
package final class DocumentWriter: DocumentTransaction {
  package enum Outcome {
    case inserted, replaced, unchanged
  }

  /// Throws if the store may not be given a newer format or a feature now; its argument says which.
  let approveFormatChange: (String) throws -> Void
  @exclusivity(unchecked) private var pipeline: MutationPipeline
  private var uniqueChecks: UniqueChecks = UniqueChecks()
  private var linkChecks: LinkChecks = LinkChecks()
  private var expiryRules: ExpiryRules = ExpiryRules()
  /// Reads the document that a mutation replaces or deletes.
  private lazy var oldFields: FieldReader = FieldReader()
  private var failure: (any Error)?

  init(
    _ storage: any StorageTransaction, layout: Layout, clock: StoreClock, kinds: IndexKinds,
    plans: PlanCache,
    observer: any WriteObserver, recentChanges: RecentChanges? = nil,
    approveFormatChange: @escaping (String) throws -> Void
  ) {
    pipeline = MutationPipeline(kinds: kinds, observer: observer, recentChanges: recentChanges)
    self.approveFormatChange = approveFormatChange
    super.init(storage, layout: layout, clock: clock, kinds: kinds, plans: plans)
  }

  var observer: any WriteObserver { pipeline.observer }
  var changedRegion: Region { pipeline.changed }

  /// Writes a document whose id is `id`. Its JSON must be compact, valid, and not in the store's own pages.
  ///
  /// `searched` is a unique key in which the caller has just found no holder of the document's values.
  @discardableResult
  package func put(
    _ document: FieldReader, id: DocumentID, into collection: DocumentCollection, mode: WriteMode,
    policy: WritePolicy = .ordinary, isFreeIn searched: UniqueKey? = nil
  ) throws -> (outcome: Outcome, revision: UInt64) {
    guard document.json.count <= StoredDocument.largestSize else { throw collection.tooLarge(id) }
    if collection.expiresOrLinksToExpiring && policy.seesExpiry {
      let obstacles = try expiryRules.obstacles(
        to: document, id: id, in: collection, mode: mode, policy: policy, reader: self)
      if !obstacles.isEmpty { try delete(obstacles, policy: policy) }
    }
    // An expired holder is not found, but has its entry until it is swept.
    let checked = collection.expires ? nil : searched?.index
    let key = id.key
    // A plain insert learns of an existing document from its write, and saves a search.
    let old = mode == .update || mode == .upsert ? try existing(id, at: key, in: collection) : nil
    guard old != nil || mode != .update else { throw collection.cannotUpdate(id) }
    if let old, old.json.equals(document.json) { return (.unchanged, old.revision) }
    let mutation = Mutation(
      collection: collection, key: key, old: old.map { oldFields.read($0.json) }, new: document)
    do {
      if let revision = try write(mutation, id: id, policy: policy, except: checked) {
        return (old == nil ? .inserted : .replaced, revision)
      }
    } catch let error as StoreError where error.code == .uniqueViolation && old == nil {
      // That the id is taken is the better report.
      if try existing(id, at: key, in: collection) == nil { throw error }
    }
    guard let taken = try existing(id, at: key, in: collection), mode == .insertUnlessIdentical,
      taken.json.equals(document.json)
    else { throw collection.alreadyHas(id) }
    return (.unchanged, taken.revision)
  }

  /// Deletes documents and applies the delete rules of their links, to any depth.
  ///
  /// - Returns: How many documents went from each collection, by its position.
  @discardableResult
  package func delete(
    _ keys: [DocumentKey], from collection: DocumentCollection, policy: WritePolicy = .ordinary
  ) throws
    -> [Int: Int]
  {
    guard collection.links.isEmpty && collection.incomingLinks.isEmpty else {
      return try delete(
        keys.map { DocumentAddress(collection: collection.position, key: $0) }, policy: policy)
    }
    let count = try failingTransactionOnError {
      try keys.count { try storeWithoutRules(nil, at: $0, in: collection) }
    }
    return count == 0 ? [:] : [collection.position: count]
  }

  /// Deletes every expired document of a collection, under its delete rules.
  package func sweep(_ collection: DocumentCollection) throws {
    try delete(ExpiryRules.expiredKeys(in: collection, limit: .max, reader: self), from: collection)
  }

  func carryOut(_ batch: SweepBatch) throws {
    try failingTransactionOnError { for loss in batch.nullifications { try nullify(loss) } }
    try delete(batch.deleted, policy: .ordinary)
  }

  /// Makes the document at `key` this one, or with nil none, and returns whether that changed it.
  ///
  /// It keeps up the indexes and runs no rule.
  @discardableResult
  func storeWithoutRules(
    _ new: FieldReader?, at key: DocumentKey, in collection: DocumentCollection
  )
    throws -> Bool
  {
    let old = try document(at: key, in: collection)
    guard new.map({ old?.json.equals($0.json) != true }) ?? (old != nil) else { return false }
    let mutation = Mutation(
      collection: collection, key: key, old: old.map { oldFields.read($0.json) }, new: new)
    try pipeline.prepare(mutation, in: self)
    let revision = try failingTransactionOnError { try pipeline.apply(mutation, in: self) }
    assert(revision != nil, "The key was looked at just before.")
    return true
  }

  /// Replaces a document that exists with one that has the same id, and the same in every indexed field.
  func rewrite(_ document: FieldReader, at key: DocumentKey, in collection: DocumentCollection)
    throws
  {
    // For all that any stage reads of the old document, the new one can stand in.
    let mutation = Mutation(collection: collection, key: key, old: document, new: document)
    try failingTransactionOnError { try pipeline.rewrite(mutation, in: self) }
  }

  /// Throws what an index would for this mutation, and changes nothing.
  func checkIndexes(accept mutation: Mutation) throws { try pipeline.prepare(mutation, in: self) }

  /// The holder's JSON without the ids that it loses; nil if it is gone.
  func json(after loss: DeletePlan.Nullification) throws -> [UInt8]? {
    try document(at: loss.holder.key, in: layout.collections[loss.holder.collection]).map {
      document in
      try loss.links.reduce(document.json.array) { try $1.link.field.removing($1.ids, from: $0) }
    }
  }

  package override func count(of collection: DocumentCollection) throws -> Int {
    try pipeline.count(of: collection, in: self)
  }

  package override func flushIndexes() throws {
    if pipeline.isHoldingBackEntries {
      try failingTransactionOnError { try pipeline.flushIndexes(in: self) }
    }
  }

  /// Writes all that has been held back, so that any read of the storage finds it.
  ///
  /// After it, the layout may be replaced.
  package func flush() throws {
    try writeHeldBack()
    pipeline.forgetIndexes()
  }

  private func writeHeldBack() throws {
    try failingTransactionOnError {
      try pipeline.flush(in: self)
      if layout.revision == nil && !layout.isNew { try layout.store(in: storage) }
    }
  }

  /// Flushes, and makes the checks that wait for the end of the write.
  package func finish() throws {
    try writeHeldBack()
    try uniqueChecks.finish(in: self)
    try linkChecks.finish(in: self)
  }

  /// After `finish`, readies it for another write. `changedRegion` and the observer carry on.
  func forgetLastWrite() {
    uniqueChecks = UniqueChecks()
    linkChecks = LinkChecks()
    expiryRules = ExpiryRules()
    forgetWhatWasRead()
  }

  /// Runs changes that must not be left half made.
  func failingTransactionOnError<Result>(_ body: () throws -> Result) throws -> Result {
    if let failure { throw failure }
    do {
      return try body()
    } catch {
      failure = error
      throw error
    }
  }

  /// Returns the revision; nil if an insert found its key taken.
  @inline(__always)
  private func write(
    _ mutation: Mutation, id: DocumentID, policy: WritePolicy,
    except checked: IndexDefinition? = nil
  ) throws -> UInt64? {
    let collection = mutation.collection
    try pipeline.prepare(mutation, in: self)
    if !collection.uniqueIndexes.isEmpty {
      try uniqueChecks.check(mutation, id: id, policy: policy, except: checked, in: self)
    }
    let changesLinks = collection.links.contains { !$0.index.isUntouched(by: mutation) }
    return try failingTransactionOnError {
      guard let revision = try pipeline.apply(mutation, in: self) else { return nil }
      if changesLinks, let new = mutation.new {
        try linkChecks.noteTargets(of: new, in: collection, reader: self)
      }
      return revision
    }
  }

  @discardableResult
  private func delete(_ roots: [DocumentAddress], policy: WritePolicy) throws -> [Int: Int] {
    try failingTransactionOnError {
      let plan = try DeletePlan(
        deleting: roots, under: layout, in: StoreDeleteSource(reader: self, policy: policy))
      linkChecks.note(plan)
      var counts: [Int: Int] = [:]
      for address in plan.deleted {
        try storeWithoutRules(nil, at: address.key, in: layout.collections[address.collection])
        counts[address.collection, default: 0] += 1
      }
      for loss in plan.nullifications { try nullify(loss) }
      return counts
    }
  }

  /// A nullified field may read as its default, which is a new value, so unique and link checks still run.
  private func nullify(_ loss: DeletePlan.Nullification) throws {
    let collection = layout.collections[loss.holder.collection]
    guard let json = try json(after: loss),
      let old = try document(at: loss.holder.key, in: collection)
    else { return }
    try json.withView { json in
      guard !json.equals(old.json) else { return }
      let mutation = Mutation(
        collection: collection, key: old.key, old: oldFields.read(old.json),
        new: FieldReader().read(json))
      _ = try write(mutation, id: collection.id(of: old), policy: .maintenance)
    }
  }

  private func existing(_ id: DocumentID, at key: DocumentKey, in collection: DocumentCollection)
    throws
    -> StoredDocument?
  {
    guard let old = try document(at: key, in: collection) else { return nil }
    guard collection.holds(id, in: old) else { throw collection.sharesKey(id, with: old) }
    return old
  }
}
