import LarderJSON
import LarderPlatform

/// The stage of a write that keeps links. They are judged when it ends, so order within it is free.
///
/// It knows a link by its index's prefix, which outlasts a change of rules.
struct LinkChecks: ~Copyable {
  /// An id in a link that had no document when it was written, or whose document was deleted.
  private struct Reference: Hashable, Comparable {
    let index: UInt32
    let value: [UInt8]

    static func < (left: Self, right: Self) -> Bool {
      left.index != right.index
        ? left.index < right.index : left.value.lexicographicallyPrecedes(right.value)
    }
  }

  private static var mostRemembered: Int { 1 << 16 }

  /// Whether each reference's target was deleted under a rule that denies it.
  private var references: [Reference: Bool] = [:]
  /// Holders that were deleted under a `deny` rule while this target existed.
  private var deniedHolders: [(index: UInt32, holder: DocumentID, target: DocumentID)] = []
  /// Targets that are known to exist, each after its link's prefix, since many documents share one.
  private var found: KeyTable = KeyTable()
  private var sought: ByteBuffer = ByteBuffer()
  private var scratch: ByteBuffer = ByteBuffer()

  /// Looks for the documents that one which has just been written refers to.
  mutating func noteTargets(
    of document: FieldReader, in collection: DocumentCollection, reader: DocumentReader
  ) throws {
    for link in collection.links {
      let index = link.index
      try index.forEachValue(of: document, scratch: &scratch) { _, value in
        guard index.hasNoNullOrArray(value) else { return }
        sought.truncate()
        sought.append(bytesOf: index.prefix)
        sought.append(value)
        guard !found.contains(sought.view) else { return }
        guard try !LinkRules(reader: reader).targetExists(value, of: link) else {
          if found.count == Self.mostRemembered { found = KeyTable() }
          _ = found.add(sought.view)
          return
        }
        let reference = Reference(index: index.prefix, value: value.array)
        references[reference] = references[reference] ?? false
      }
    }
  }

  /// Takes over what a delete could not settle.
  mutating func note(_ plan: DeletePlan) {
    if found.count > 0 { found = KeyTable() }
    for (link, id) in plan.deniedTargets {
      references[Reference(index: link.index.prefix, value: ValueKey.make(id))] = true
    }
    deniedHolders += plan.deniedHolders.map { ($0.link.index.prefix, $0.holder, $0.target) }
  }

  /// Throws for the first reference that is still broken.
  mutating func finish(in reader: DocumentReader) throws {
    guard !references.isEmpty || !deniedHolders.isEmpty else { return }
    defer { (references, deniedHolders) = ([:], []) }
    let rules = LinkRules(reader: reader)
    let links = Dictionary(reader.layout.collections.flatMap(\.links).map { ($0.index.prefix, $0) })
    { first, _ in first }
    // In order, so that the same write always reports the same fault.
    for (reference, isDenied) in references.sorted(by: { $0.key < $1.key }) {
      guard let link = links[reference.index] else { continue }
      try reference.value.withView { value in
        guard try !rules.targetExists(value, of: link),
          let holder = try rules.holders(in: link).holder(of: value)
        else { return }
        throw try rules.broken(link, value: value, holder: holder, isDenied: isDenied)
      }
    }
    for (index, holder, target) in deniedHolders {
      guard let link = links[index] else { continue }
      let (holders, targets) = (
        reader.layout.collections[link.holder], reader.layout.collections[link.target]
      )
      guard try reader.document(id: target, in: targets) != nil,
        try reader.document(id: holder, in: holders) == nil
      else { continue }
      throw StoreError(
        .deleteDenied,
        "\(holders.label(holder)) cannot be deleted while its \(link.rule.field.description.quoted) holds \(targets.label(target))",
        advice: "Delete or remove that first.", collection: holders.name, id: holder,
        field: link.rule.field.description)
    }
  }
}
