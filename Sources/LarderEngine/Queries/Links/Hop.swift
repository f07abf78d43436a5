import LarderJSON
import LarderPlatform

/// One step from documents to those that are related to them by a field of ids.
///
/// It serves one query, during which the transaction does not write.
package final class Hop {
  package enum Direction: Sendable {
    /// The documents that the step starts from hold the ids.
    case forward
    /// Those that it leads to hold them.
    case backward
  }

  /// The field of ids, and how its index can be used.
  package struct Holding {
    let field: Field
    /// Whether it is not a link, but has only integers, whose keys are those of ids.
    let holdsIntegers: Bool

    package init(_ field: Field, holdsIntegers: Bool = false) {
      self.field = field
      self.holdsIntegers = holdsIntegers && field.encoding.kind == .plain
    }

    /// Visits the ids in a value of the field until `body` returns false.
    func forEachID(in json: ByteView, _ body: (DocumentID) throws -> Bool) throws {
      func visit(_ value: ByteView) throws -> Bool {
        try holdsIntegers && value[0] == .quote || DocumentID(json: value).map(body) != false
      }
      if json[0] == .openBracket { try json.forEachElement(visit) } else { _ = try visit(json) }
    }

    /// The whole index of just this field, if it compares ids.
    func index(in collection: DocumentCollection) -> IndexDefinition? {
      guard field.encoding.kind == .id || (holdsIntegers && collection.format >= .two) else {
        return nil
      }
      return collection.indexes.first {
        !$0.isStale && $0.fields[0].readsLike(field) && $0.rule.isOrdered(on: field.rule.path)
      }
    }
  }

  package let direction: Direction
  package let source: DocumentCollection
  package let target: DocumentCollection
  /// Whether it gives a list; nil if that depends on whether the field is an array.
  package let isToMany: Bool?
  let holding: Holding
  let reader: DocumentTransaction
  let pending: UnsavedDocuments?
  /// Whether each stored id is sure to have its document: it is in a link, and no write is under way.
  let isChecked: Bool

  private let related: QueryRow
  private var holders: HolderCursor?
  /// Without an index, each id's holders are found by one scan.
  private var scannedHolders: [DocumentID: [DocumentKey]]?
  /// Index entries have no checksums, so in a write each holder is checked once.
  private var confirmed: Set<DocumentKey> = []

  /// `pending` has the unsaved changes to `target`.
  package init(
    _ direction: Direction, through holding: Holding, from source: DocumentCollection,
    to target: DocumentCollection, isToMany: Bool?, in reader: DocumentTransaction,
    pending: UnsavedDocuments? = nil
  ) throws {
    // Doing this later could move a document that is being read.
    try reader.flushIndexes()
    self.direction = direction
    self.holding = holding
    self.source = source
    self.target = target
    self.isToMany = isToMany
    self.reader = reader
    self.pending = pending
    let (holder, owner) = direction == .forward ? (source, target) : (target, source)
    isChecked =
      reader.fixedSnapshotID != nil
      && holder.links.contains { $0.target == owner.position && $0.field.readsLike(holding.field) }
    related = QueryRow(in: target, reader: reader)
  }

  /// The field of ids, if it names exactly the related documents, so that none need be looked for.
  package var fieldOfAllIDs: Field? {
    direction == .forward && isChecked && pending == nil && !target.expires ? holding.field : nil
  }

  /// Visits the documents that are related to `row`'s until `body` returns false.
  ///
  /// Forwards they come in the order of the ids. Backwards their order is not to be relied on.
  package func forEachTarget(of row: QueryRow, _ body: (QueryRow) throws -> Bool) throws {
    guard direction == .forward else { return try forEachHolder(of: row.id(), body) }
    let exists = isChecked && !row.isUnsaved
    if exists, let id = row.indexedKey(of: holding.field).flatMap(ValueKey.id) {
      _ = try target(withID: id, isKnownToExist: true).map(body)
      return
    }
    try holding.forEachID(in: row.json(of: holding.field)) { id in
      try target(withID: id, isKnownToExist: exists).map(body) ?? true
    }
  }

  /// Nil if there is no such document, or it has expired.
  package func target(withID id: DocumentID, isKnownToExist: Bool = false) throws -> QueryRow? {
    let key = id.key
    if isKnownToExist || pending?.hides(key) == true { return try visible(key) }
    return try reader.document(id: id, in: target).map(related.read)
  }

  /// Visits the documents that hold an id, on a step backwards, until `body` returns false.
  package func forEachHolder(of id: DocumentID, _ body: (QueryRow) throws -> Bool) throws {
    if holders == nil {
      guard let index = holding.index(in: target) else {
        for key in try scanHolders()[id] ?? [] where try visible(key).map(body) == false { return }
        return
      }
      holders = try HolderCursor(IndexLookup(index: index, collection: target, reader: reader))
    }
    guard let holders else { return }
    defer { holders.close() }
    try holders.start(at: id)
    let (pending, confirms) = (pending, reader.fixedSnapshotID == nil)
    while let key = try holders.next() {
      guard pending?.hides(key) != true, let row = try visible(key) else { continue }
      if confirms, confirmed.insert(key).inserted,
        try !holds(id, in: row)
      {
        throw target.indexDisagrees
      }
      guard try body(row) else { return }
    }
    guard let pending else { return }
    let query = DocumentQuery(.link(holding.field, holds: id))
    var keys: Set<DocumentKey> = []
    try pending.offerCandidates(for: query, in: reader) { keys.insert($0.key).inserted }
    for key in keys {
      if let row = try visible(key), try holds(id, in: row), try !body(row) { return }
    }
  }

  /// The document at a key that the store has, as it is now; nil if it is deleted or has expired.
  @inline(__always)
  private func visible(_ key: DocumentKey) throws -> QueryRow? {
    if let pending, pending.hides(key) {
      guard let json = pending.json(at: key) else { return nil }
      related.read(unsaved: json, at: key)
    } else {
      related.read(key: key)
    }
    return try target.expires && reader.isExpired(related.document(), in: target) ? nil : related
  }

  private func holds(_ id: DocumentID, in row: QueryRow) throws -> Bool {
    var isFound = false
    try holding.forEachID(in: row.json(of: holding.field)) { held in
      isFound = held == id
      return !isFound
    }
    return isFound
  }

  private func scanHolders() throws -> [DocumentID: [DocumentKey]] {
    if let scannedHolders { return scannedHolders }
    var found: [DocumentID: [DocumentKey]] = [:]
    var everything = DocumentQuery()
    pending?.apply(to: &everything)
    let fields = FieldReader()
    try reader.forEach(everything, in: target) { document in
      try holding.forEachID(in: fields.read(document.json).value(of: holding.field)) { id in
        if found[id]?.last != document.key { found[id, default: []].append(document.key) }
        return true
      }
      return true
    }
    scannedHolders = found
    return found
  }
}
