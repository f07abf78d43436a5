import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

extension DocumentWriter {
  /// Deletes up to `limit` expired documents under their delete rules, and returns how many.
  ///
  /// It passes over an index entry that its document does not bear out, and throws `damaged` when
  /// only such entries are left.
  @discardableResult
  package func sweep(_ collection: DocumentCollection, limit: Int = .max) throws -> Int {
    var keys: [UUID] = []
    var hasFalseEntry = false
    try forEachExpired(in: collection) { key in
      if let document = try document(at: key, in: collection), isExpired(document, in: collection) {
        keys.append(key)
      } else {
        hasFalseEntry = true
      }
      return keys.count < limit
    }
    guard !(keys.isEmpty && hasFalseEntry) else { throw collection.indexDisagrees }
    try delete(keys, from: collection)
    return keys.count
  }

  /// Sweeps the expired documents that hold `incoming`'s id or unique values, or that it newly links to.
  ///
  /// The write then goes on as if they had been swept in time.
  func sweepWayClear(for id: DocumentID, in collection: DocumentCollection, mode: Mode) throws {
    let json = incoming.json
    var doomed: [(key: UUID, collection: DocumentCollection)] = []
    func note(_ document: StoredDocument?, in collection: DocumentCollection) {
      if let document, isExpired(document, in: collection) {
        doomed.append((document.key, collection))
      }
    }
    let old = try document(at: id.key, in: collection)
    let isRepeated = mode == .insertUnlessIdentical && old?.json.equals(json) == true
    if !isRepeated { note(old, in: collection) }
    if let old { previous.read(old.json) }
    for link in collection.links where layout.collections[link.target].expires && !isRestoring {
      let (field, targets) = (
        collection.indexes[link.index].fields[0], layout.collections[link.target]
      )
      // Only an update may keep a reference that is waiting for the sweep.
      let kept = Set(old == nil || mode != .update ? [] : previous.value(of: field).linkedIDs)
      for target in incoming.value(of: field).linkedIDs {
        guard let document = try document(at: target.key, in: targets),
          isExpired(document, in: targets)
        else { continue }
        if kept.contains(target) {
          checks.keptExpired[targets.prefix, default: []].insert(document.key)
        } else {
          note(document, in: targets)
        }
      }
    }
    for index in collection.indexes where index.rule.isUnique && collection.expires && !isRepeated {
      // What is wrong with the document itself is left for its write to report.
      var values: [[UInt8]] = []
      try? index.forEachValue(of: &incoming, scratch: &scratch) { _, value in
        if index.isComplete(value) { values.append(value.array) }
      }
      for value in values {
        let other = try value.withView {
          try holder(of: $0, in: index, of: collection, otherThan: id.key)
        }
        note(try other.flatMap { try document(at: $0, in: collection) }, in: collection)
      }
    }
    guard !doomed.isEmpty else { return }
    for (key, collection) in doomed
    where checks.keptExpired[collection.prefix]?.contains(key) == true {
      let id = try self.id(at: key, in: collection)
      throw StoreError(
        .conflict,
        "\(collection.label(id)) has expired, and sweeping it now would undo an update that this write has made",
        advice: "Write the document that takes its place first.", collection: collection.name,
        id: id)
    }
    // Delete rules write through `incoming` too.
    defer { incoming.read(json) }
    for (key, collection) in doomed { try delete([key], from: collection) }
  }
}

extension Engine {
  /// How many expired documents one write deletes, so that other writers never wait long.
  package static var sweepBatch: Int { 256 }

  /// Deletes one batch of each collection's expired documents, and returns how many those were.
  package func sweepOnce() throws -> Int {
    let names = try read { transaction in
      try transaction.layout.collections.filter {
        try transaction.countExpired(in: $0, upTo: 1) > 0
      }.map(\.name)
    }
    var (total, damage): (Int, StoreError?) = (0, nil)
    for name in names {
      do {
        let count = try writing { writer in
          try writer.layout.collection(named: name).map {
            try writer.sweep($0, limit: Self.sweepBatch)
          } ?? 0
        }
        tally.update { $0.sweptDocuments += count }
        total += count
      } catch let error as StoreError where error.code == .damaged {
        // One damaged collection must not keep the others from being swept.
        damage = error
      }
    }
    if total == 0, let damage { throw damage }
    return total
  }
}
