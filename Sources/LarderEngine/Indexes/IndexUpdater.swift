/// The stage of a write that keeps up the indexes.
struct IndexUpdater: ~Copyable {
  /// The most memory that all indexes together may hold back.
  static var mostHeldBytes: Int { 24 << 20 }

  private let kinds: IndexKinds
  /// By the position of their collection; nil for one that has not been written to.
  private var indexes: [[any IndexKind]?] = []
  /// Those of the collection that a mutation was last prepared for.
  private var current: [any IndexKind] = []
  private var prepared: ObjectIdentifier?
  private var heldBytes: Int = 0

  init(kinds: IndexKinds) {
    self.kinds = kinds
  }

  var isHoldingBack: Bool { heldBytes > 0 }

  /// Writes nothing, and throws if any index refuses the change or is of a kind that this program lacks.
  mutating func prepare(_ mutation: Mutation, in reader: DocumentReader) throws {
    let collection = mutation.collection
    if prepared != ObjectIdentifier(collection) { try turn(to: collection, in: reader) }
    for index in current { try index.prepare(mutation) }
  }

  /// Carries out the mutation that was prepared last.
  mutating func apply(in reader: DocumentReader) throws {
    for index in current { heldBytes += try index.apply(in: reader) }
    if heldBytes > Self.mostHeldBytes { try flush(in: reader) }
  }

  private mutating func turn(to collection: DocumentCollection, in reader: DocumentReader) throws {
    if indexes.count <= collection.position {
      indexes += repeatElement(nil, count: collection.position + 1 - indexes.count)
    }
    current = try indexes[collection.position] ?? makeIndexes(of: collection, in: reader)
    (indexes[collection.position], prepared) = (current, ObjectIdentifier(collection))
  }

  mutating func flush(in reader: DocumentReader) throws {
    guard isHoldingBack else { return }
    heldBytes = 0
    for case let group? in indexes { for index in group { try index.flush(in: reader) } }
  }

  /// Forgets every index. It must come after `flush`, and before the layout is replaced.
  mutating func reset() {
    assert(!isHoldingBack)
    (indexes, current, prepared) = ([], [], nil)
  }

  private func makeIndexes(of collection: DocumentCollection, in reader: DocumentReader) throws
    -> [any IndexKind]
  {
    var made: [any IndexKind] = []
    made.reserveCapacity(collection.indexes.count)
    for index in collection.indexes where !index.isStale {
      guard let kind = kinds[index.rule] else {
        throw Self.missingKindError(of: index, in: collection, reader)
      }
      made.append(try kind.init(index, of: collection))
    }
    return made
  }

  private static func missingKindError(
    of index: IndexDefinition, in collection: DocumentCollection, _ reader: DocumentReader
  )
    -> StoreError
  {
    let kind = index.rule.kind ?? "case folding of Unicode \(index.rule.caseFolding ?? "")"
    let feature =
      reader.layout.catalog.features?.first { $0.indexKinds.contains(kind) }
      ?? Feature(name: kind, product: "that kind of index", need: .indexes)
    return feature.refusal(of: "changing \(collection.name)", collection: collection.name)
  }
}
