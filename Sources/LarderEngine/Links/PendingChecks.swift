import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// What a write has to look at again when it ends, because a later step may still put it right.
struct PendingChecks {
  /// An id in a link that had no document when it was written, or whose document was deleted.
  struct Reference: Hashable {
    /// The prefix of the link's index, which outlasts a change of rules.
    let index: UInt32
    let value: [UInt8]
  }

  /// Whether each reference's target was deleted under a `deny` rule.
  var references: [Reference: Bool] = [:]
  /// Holders that were deleted under a `deny` rule while this target existed.
  var deniedHolders: [(index: UInt32, holder: DocumentID, target: DocumentID)] = []
  var clashes: [(index: UInt32, value: [UInt8], key: UUID)] = []
  /// By collection prefix, the expired documents that an updated document still refers to.
  var keptExpired: [UInt32: Set<UUID>] = [:]
  /// The last target found for each link's index, as children tend to arrive together.
  var lastFound: [UInt32: DocumentID] = [:]
}

extension DocumentWriter {
  /// Looks for the documents that `incoming` refers to, and remembers those that are not there.
  func noteTargets(of link: Link, in collection: DocumentCollection) throws {
    let index = collection.indexes[link.index]
    try index.forEachValue(of: &incoming, scratch: &scratch) { _, value in
      guard index.isComplete(value) else { return }
      if let id = ValueKey.id(value) {
        if checks.lastFound[index.prefix] == id { return }
        if try seeingExpired({ try document(id: id, in: layout.collections[link.target]) }) != nil {
          checks.lastFound[index.prefix] = id
          return
        }
      }
      note(value.array, of: link, isDenied: false)
    }
  }

  func note(_ value: [UInt8], of link: Link, isDenied: Bool) {
    let index = layout.collections[link.holder].indexes[link.index].prefix
    let reference = PendingChecks.Reference(index: index, value: value)
    checks.references[reference] = isDenied || checks.references[reference] == true
  }

  func runPendingChecks() throws {
    let pending = checks
    checks = PendingChecks()
    for (prefix, value, key) in pending.clashes {
      guard let (collection, index) = layout.index(withPrefix: prefix), index.rule.isUnique else {
        continue
      }
      try value.withView { value in
        guard try document(at: key, in: collection, has: value, in: index),
          let other = try holder(of: value, in: index, of: collection, otherThan: key)
        else { return }
        throw try clash(id(at: key, in: collection), with: other, in: index, of: collection)
      }
    }
    // In order, so that the same write always reports the same fault.
    for (reference, isDenied) in pending.references.sorted(by: { $0.key.sortsBefore($1.key) }) {
      guard let (collection, link) = layout.link(withIndex: reference.index) else { continue }
      try reference.value.withView { value in
        guard try !targetExists(value, of: link),
          let holder = try holder(of: value, in: collection.indexes[link.index], of: collection)
        else { return }
        throw try brokenLink(link, value: value, holder: holder, isDenied: isDenied)
      }
    }
    for (index, holder, target) in pending.deniedHolders {
      guard let (holders, link) = layout.link(withIndex: index) else { continue }
      let targets = layout.collections[link.target]
      guard try document(id: target, in: targets) != nil,
        try document(id: holder, in: holders) == nil
      else { continue }
      throw StoreError(
        .deleteDenied,
        "\(holders.label(holder)) cannot be deleted while its \(link.rule.field.description.quoted) holds \(targets.label(target))",
        advice: "Delete or remove that first.", collection: holders.name, id: holder,
        field: link.rule.field.description)
    }
  }
}

extension PendingChecks.Reference {
  fileprivate func sortsBefore(_ other: Self) -> Bool {
    index != other.index ? index < other.index : value.lexicographicallyPrecedes(other.value)
  }
}

extension Layout {
  fileprivate func index(withPrefix prefix: UInt32) -> (DocumentCollection, Index)? {
    collections.lazy.compactMap { collection in
      collection.indexes.first { $0.prefix == prefix }.map { (collection, $0) }
    }.first
  }

  fileprivate func link(withIndex prefix: UInt32) -> (DocumentCollection, Link)? {
    for collection in collections {
      if let link = collection.links.first(where: { collection.indexes[$0.index].prefix == prefix })
      {
        return (collection, link)
      }
    }
    return nil
  }
}

extension DocumentTransaction {
  /// An expired target counts until it is swept, since the sweep applies the link's rule.
  final func targetExists(_ value: ByteView, of link: Link) throws -> Bool {
    guard let id = ValueKey.id(value) else { return false }
    return try seeingExpired { try document(id: id, in: layout.collections[link.target]) } != nil
  }

  /// Reports each reference in `link` to a document that does not exist.
  final func forEachDanglingReference(in link: Link, _ report: (StoreError) throws -> Void) throws {
    let holders = layout.collections[link.holder]
    try forEachValue(in: holders.indexes[link.index], of: holders) { value, key in
      guard try !targetExists(value, of: link) else { return }
      var error = try brokenLink(link, value: value, holder: key, isDenied: false)
      error.advice = "Correct the stored documents first, as in a migration."
      try report(error)
    }
  }

  final func brokenLink(_ link: Link, value: ByteView, holder: UUID, isDenied: Bool) throws
    -> StoreError
  {
    let (holders, targets) = (layout.collections[link.holder], layout.collections[link.target])
    let holderID = try id(at: holder, in: holders)
    let field = link.rule.field.description
    let source = "\(field.quoted) of \(holders.label(holderID))"
    guard let target = ValueKey.id(value) else {
      return StoreError(
        .danglingLink, "\(source) links to \(targets.name), but holds a value that is not an id",
        collection: holders.name, id: holderID, field: field)
    }
    return isDenied
      ? StoreError(
        .deleteDenied, "\(targets.label(target)) cannot be deleted while \(source) refers to it",
        advice: "Delete or change that first.", collection: holders.name, id: holderID, field: field
      )
      : StoreError(
        .danglingLink, "\(source) refers to \(targets.label(target)), which does not exist",
        advice: "Insert it in the same write, or clear the reference.", collection: holders.name,
        id: holderID, field: field)
  }
}
