import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

extension DocumentWriter {
  private struct Place: Hashable {
    let collection: Int
    let key: UUID
  }

  /// For each holder, the links (by index) and the ids that it must lose.
  private typealias Losses = [Place: [Int: Set<DocumentID>]]

  /// Deletes documents and applies the delete rules of their links, to any depth.
  ///
  /// - Returns: How many documents went from each collection, by its position.
  @discardableResult
  package func delete(_ keys: [UUID], from collection: DocumentCollection) throws -> [Int: Int] {
    try atomically {
      var deleted: [Int: Int] = [:]
      var losses = Losses()
      var doomed = keys.reversed().map { Place(collection: collection.position, key: $0) }
      checks.lastFound = [:]
      while let place = doomed.popLast() {
        if try delete(at: place, dooming: &doomed, losses: &losses) {
          deleted[place.collection, default: 0] += 1
        }
      }
      // Last, so that each holder is rewritten once however many ids it loses.
      try apply(losses)
      return deleted
    }
  }

  private func delete(at place: Place, dooming doomed: inout [Place], losses: inout Losses) throws
    -> Bool
  {
    let collection = layout.collections[place.collection]
    guard let document = try document(at: place.key, in: collection) else { return false }
    newEntries.removeAll()
    try prepareRemoval(of: document, in: collection)
    let id = try collection.id(of: &previous)
    for link in collection.links where link.rule.onOwnDelete != .nullify {
      for target in previous.value(of: collection.indexes[link.index].fields[0]).linkedIDs {
        if link.rule.onOwnDelete == .cascade {
          doomed.append(Place(collection: link.target, key: target.key))
        } else {
          checks.deniedHolders.append((collection.indexes[link.index].prefix, id, target))
        }
      }
    }

    if logsChanges {
      Self.describe(.delete, of: &previous, in: collection, into: &logEntry)
      try logChange()
    }
    try collection.withStorageKey(place.key) { try storage.delete($0, in: .documents) }
    try applyEntries(in: collection)
    changeCount(of: collection, by: -1)

    for link in collection.incomingLinks {
      let holders = layout.collections[link.holder]
      let value = ValueKey.make(id)
      try value.withView {
        try forEachHolder(of: $0, in: holders.indexes[link.index], of: holders, confirming: true) {
          key in
          let holder = Place(collection: link.holder, key: key)
          switch link.rule.onDelete {
          case .cascade: doomed.append(holder)
          case .nullify: losses[holder, default: [:]][link.index, default: []].insert(id)
          case .deny
          where try holders.expires && isExpired(indexedDocument(at: key, in: holders), in: holders):
            doomed.append(holder)
          case .deny:
            note(value, of: link, isDenied: true)
            // The holder that refuses may yet be deleted, and expired ones may follow it.
            return holders.expires
          }
          return true
        }
      }
    }
    return true
  }

  private func remove(_ links: [Int: Set<DocumentID>], from place: Place) throws {
    let collection = layout.collections[place.collection]
    guard let document = try document(at: place.key, in: collection) else { return }
    let id = collection.id(of: document)
    var json = document.json.array
    for link in collection.links {
      guard let gone = links[link.index] else { continue }
      let field = collection.indexes[link.index].fields[0]
      json = try field.removing(gone, from: json)
      // Where null reads as the default too, the reference cannot be taken away.
      guard field.rule.nullIsDefault == true else { continue }
      for id in gone { note(ValueKey.make(id), of: link, isDenied: true) }
    }
    try json.withView { try replace(id, in: collection, with: $0) }
  }
}

extension DocumentWriter {
  /// Applies each `nullify` link to its references whose targets are gone, as their deletes should
  /// have, and returns how many documents that changed.
  package func nullifyDanglingReferences() throws -> Int {
    var losses = Losses()
    for link in layout.collections.flatMap(\.links) where link.rule.onDelete == .nullify {
      let holders = layout.collections[link.holder]
      try forEachValue(in: holders.indexes[link.index], of: holders) { value, key in
        guard try !targetExists(value, of: link), let id = ValueKey.id(value) else { return }
        losses[Place(collection: link.holder, key: key), default: [:]][link.index, default: []]
          .insert(id)
      }
    }
    try atomically { try apply(losses) }
    // What cannot be mended is for the checker to report, and must not undo the rest.
    checks.references = [:]
    return losses.count
  }

  /// In order, so that the same delete always makes the same writes.
  private func apply(_ losses: Losses) throws {
    let holders = losses.sorted {
      ($0.key.collection, $0.key.key) < ($1.key.collection, $1.key.key)
    }
    try seeingExpired { for (place, links) in holders { try remove(links, from: place) } }
  }
}

extension Field {
  /// The document with these ids taken out of this link field, even if it has them only by default.
  package func removing(_ ids: Set<DocumentID>, from json: [UInt8]) throws -> [UInt8] {
    var edited = ByteBuffer()
    try withDefaultWritten(in: json).withView {
      try edited.append($0, removingFrom: self) { DocumentID(json: $0).map(ids.contains) ?? false }
    }
    return edited.view.array
  }

  private func withDefaultWritten(in json: [UInt8]) throws -> [UInt8] {
    guard let fallback = rule.default, names.count == 1 else { return json }
    var fields = FieldReader()
    var edited = ByteBuffer()
    return try json.withView { view in
      fields.read(view)
      guard fields.lacks(self) else { return json }
      try fallback.bytes.withView { try edited.append(view, setting: rule.path.names[0], to: $0) }
      return edited.view.array
    }
  }
}
