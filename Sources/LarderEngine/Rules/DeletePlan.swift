import LarderJSON
import LarderPlatform

/// A document, by the position of its collection and its key.
package struct DocumentAddress: Hashable, Comparable {
  package let collection: Int
  package let key: DocumentKey

  package init(collection: Int, key: DocumentKey) {
    self.collection = collection
    self.key = key
  }

  package static func < (left: Self, right: Self) -> Bool {
    (left.collection, left.key) < (right.collection, right.key)
  }
}

/// The documents that delete rules run over: a store's, or those with a context's changes on top.
package protocol DeleteSource {
  /// Nil if there is no such document.
  func id(of document: DocumentAddress) throws -> DocumentID?

  /// The ids that a document holds in one of its own links.
  func targets(of document: DocumentAddress, in link: Link) throws -> [DocumentID]

  /// Visits the documents that hold `id` in a link, until `body` returns false.
  ///
  /// A holder that `isSettled` comes to no harm if it is given by mistake, and should not be read.
  /// One that holds many ids would otherwise be read for each of them.
  func forEachHolder(
    of id: DocumentID, in link: Link, isSettled: (DocumentKey) -> Bool,
    _ body: (DocumentKey) throws -> Bool)
    throws

  /// Whether a holder has expired, and so cannot deny anything.
  func isExpired(_ document: DocumentAddress) throws -> Bool
}

/// Everything that deleting some documents comes to under the delete rules, to any depth.
///
/// Making one changes nothing, so the store and a context each carry it out in their own way.
package struct DeletePlan {
  /// One holder, and the ids that each of its links must lose.
  package typealias Nullification = (
    holder: DocumentAddress, links: [(link: Link, ids: Set<DocumentID>)]
  )

  /// Each document comes before those that it takes with it.
  package private(set) var deleted: [DocumentAddress] = []
  /// The documents that stay, in key order so that the same delete always makes the same writes.
  package private(set) var nullifications: [Nullification] = []
  /// Deleted ids that a link may still hold when the write ends, which it must not.
  private(set) var deniedTargets: [(link: Link, id: DocumentID)] = []
  /// Deleted holders whose own link denies that while its target exists.
  private(set) var deniedHolders: [(link: Link, holder: DocumentID, target: DocumentID)] = []

  package init(
    deleting roots: [DocumentAddress], under layout: Layout, in source: some DeleteSource
  ) throws {
    var doomed: Set<DocumentAddress> = []
    var waiting = Array(roots.filter { doomed.insert($0).inserted }.reversed())
    func doom(_ address: DocumentAddress) {
      if doomed.insert(address).inserted { waiting.append(address) }
    }
    var lost: [DocumentAddress: [(link: Link, ids: Set<DocumentID>)]] = [:]
    while let address = waiting.popLast() {
      guard let id = try source.id(of: address) else { continue }
      deleted.append(address)
      let collection = layout.collections[address.collection]
      for link in collection.links where link.rule.onOwnDelete != .nullify {
        for target in try source.targets(of: address, in: link) {
          if link.rule.onOwnDelete == .cascade {
            doom(DocumentAddress(collection: link.target, key: target.key))
          } else {
            deniedHolders.append((link, id, target))
          }
        }
      }
      for link in collection.incomingLinks {
        let holdersExpire = layout.collections[link.holder].expires
        var mayDeny = false
        func isSettled(_ key: DocumentKey) -> Bool {
          let holder = DocumentAddress(collection: link.holder, key: key)
          return doomed.contains(holder)
            || lost[holder]?.contains { $0.link.index === link.index } == true
        }
        try source.forEachHolder(of: id, in: link, isSettled: isSettled) { key in
          let holder = DocumentAddress(collection: link.holder, key: key)
          guard !doomed.contains(holder) else { return true }
          switch link.rule.onDelete {
          case .cascade: doom(holder)
          case .nullify:
            Self.add(id, in: link, to: &lost[holder, default: []])
            // Where null reads as the default too, the reference cannot be taken away.
            mayDeny = link.field.rule.nullIsDefault == true
          case .deny where try holdersExpire && source.isExpired(holder): doom(holder)
          case .deny:
            mayDeny = true
            // The holder that refuses may yet be deleted, and expired ones may follow it.
            return holdersExpire
          }
          return true
        }
        if mayDeny { deniedTargets.append((link, id)) }
      }
    }
    nullifications = lost.filter { !doomed.contains($0.key) }.sorted { $0.key < $1.key }.map {
      ($0.key, $0.value)
    }
  }

  /// The plan that applies each `nullify` link to its references whose targets are gone already.
  init(nullifyingDanglingReferencesIn reader: DocumentReader) throws {
    var lost: [DocumentAddress: [(link: Link, ids: Set<DocumentID>)]] = [:]
    for link in reader.layout.collections.flatMap(\.links) where link.rule.onDelete == .nullify {
      try LinkRules(reader: reader).forEachDanglingReference(in: link) { value, key in
        guard let id = ValueKey.id(value) else { return }
        Self.add(
          id, in: link, to: &lost[DocumentAddress(collection: link.holder, key: key), default: []])
      }
    }
    nullifications = lost.sorted { $0.key < $1.key }.map { ($0.key, $0.value) }
  }

  private static func add(
    _ id: DocumentID, in link: Link, to links: inout [(link: Link, ids: Set<DocumentID>)]
  ) {
    guard let known = links.firstIndex(where: { $0.link.index === link.index }) else {
      return links.append((link, [id]))
    }
    links[known].ids.insert(id)
  }
}
