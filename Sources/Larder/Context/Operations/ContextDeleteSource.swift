import LarderPlatform

/// A store's documents with a context's changes on top, for the delete rules to run over.
final class ContextDeleteSource: DeleteSource {
  /// A record, with its object kept alive until the record holds it.
  typealias Reached = (record: Record, object: (any ClassModel)?)

  private let context: ModelContext
  private let scope: Scope
  private let fields: FieldReader = FieldReader()
  private var reached: [DocumentAddress: Reached] = [:]

  init(context: ModelContext, scope: Scope) {
    self.context = context
    self.scope = scope
  }

  /// Where a record is, whether or not the store has its document.
  func address(of record: Record) throws -> DocumentAddress {
    let collection = try scope.transaction.collection(named: record.table.name)
    let address = DocumentAddress(collection: collection.position, key: record.key)
    reached[address] = (record, record.trackedObject)
    return address
  }

  /// The record of a document that exists and is not deleted.
  func reach(_ address: DocumentAddress) throws -> Reached? {
    guard let found = try reached[address] ?? find(address), !found.record.isDeleted else {
      return nil
    }
    reached[address] = found
    return found
  }

  func id(of address: DocumentAddress) throws -> DocumentID? { try reach(address)?.record.id }

  func targets(of address: DocumentAddress, in link: Link) throws -> [DocumentID] {
    guard link.rule.onOwnDelete == .cascade, let record = try reach(address)?.record else {
      return []
    }
    let json = try scope.json(of: record, in: collection(at: address.collection))
    return json.map { ids(in: link, of: $0) } ?? []
  }

  /// A link that denies is left to the save, since its holders may yet be moved or deleted.
  func forEachHolder(
    of id: DocumentID, in link: Link, isSettled: (DocumentKey) -> Bool,
    _ body: (DocumentKey) throws -> Bool
  ) throws {
    guard link.rule.onDelete != .deny else { return }
    let table = context.table(named: collection(at: link.holder).name)
    for key in try pendingHolders(of: id, in: link, table: table) {
      guard try body(key) else { return }
    }
    func isHidden(_ key: DocumentKey) -> Bool { table[key]?.hasChange == true }
    let side = table.type?.side(storedAt: link.rule.field)
    let member = side.flatMap { context.table(for: $0.target)[id.key]?.trackedObject }
    // An index's entry is checked against its document, which may be long. An object will do as well.
    func isSeenToHold(_ key: DocumentKey) -> Bool {
      guard let side, let member, let holder = table[key]?.trackedObject else { return false }
      return context.oneSide.holds(member, in: side, of: holder)
    }
    try StoreDeleteSource(reader: scope.transaction, policy: .unitOfWork).forEachHolder(
      of: id, in: link, isSettled: { isSettled($0) || isHidden($0) || isSeenToHold($0) },
      { try isHidden($0) || body($0) })
  }

  /// The models that are to be written with this id in a link, in key order.
  private func pendingHolders(of id: DocumentID, in link: Link, table: RecordTable) throws
    -> [DocumentKey]
  {
    guard table.ifChanged != nil else { return [] }
    if let side = table.type?.side(storedAt: link.rule.field) {
      return table.holders(of: id.key, in: side).filter(\.hasWrite).map(\.key)
    }
    var keys: Set<DocumentKey> = []
    try scope.pending(in: collection(at: link.holder))?.offerCandidates(
      for: DocumentQuery(.link(link.field, holds: id)), in: scope.transaction
    ) {
      fields.read($0.json).value(of: link.field).linkedIDs.contains(id)
        && keys.insert($0.key).inserted
    }
    return keys.sorted()
  }

  /// It is asked only about a link that denies.
  func isExpired(_ address: DocumentAddress) -> Bool { false }

  private func ids(in link: Link, of json: [UInt8]) -> [DocumentID] {
    json.withView { fields.read($0).value(of: link.field).linkedIDs }
  }

  private func collection(at position: Int) -> DocumentCollection {
    scope.transaction.layout.collections[position]
  }

  private func find(_ address: DocumentAddress) throws -> Reached? {
    let collection = collection(at: address.collection)
    let table = context.table(named: collection.name)
    if let record = table[address.key],
      record.hasChange || (record.trackedObject != nil && !collection.expires)
    {
      return (record, record.trackedObject)
    }
    guard let document = try scope.transaction.document(at: address.key, in: collection),
      !scope.transaction.isExpired(document, in: collection)
    else { return nil }
    if let type = table.type, type.isTracked {
      let object = try scope.object(for: document, of: type, in: collection)
      return object?._state.record.map { ($0, object) }
    }
    let record = context.record(for: collection.id(of: document), key: document.key, in: table)
    record.stored = .read(revision: record.revision ?? document.revision)
    return (record, nil)
  }
}
