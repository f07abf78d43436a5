/// The stored documents of one collection that a query leaves out, because a context has changed them.
///
/// It is a value. Adding a key is quick even while an earlier query still has a copy.
package struct HiddenKeys {
  /// What all copies share.
  private final class Shared {
    /// The version that each key came in.
    var versions: [DocumentKey: Int] = [:]
    var version: Int = 0
    var findings: HiddenFindings?
  }

  /// Up to this many keys are quicker to meet again than to remember anything of.
  private static var fewCount: Int { 16 }

  package private(set) var count: Int = 0
  private var shared: Shared?
  private var version: Int = 0

  package init() {}

  package var isEmpty: Bool { count == 0 }

  /// Whether no later copy has more keys.
  var isNewest: Bool { shared?.version == version }

  var keys: [DocumentKey] {
    shared?.versions.compactMap { $0.value <= version ? $0.key : nil } ?? []
  }

  package func contains(_ key: DocumentKey) -> Bool {
    shared?.versions[key].map { $0 <= version } ?? false
  }

  package mutating func insert(_ key: DocumentKey) {
    guard !contains(key) else { return }
    if !isNewest { detach() }
    (count, version) = (count + 1, version + 1)
    shared?.versions[key] = version
    shared?.version = version
    shared?.findings?.lookAgain(at: key)
  }

  package mutating func remove(_ key: DocumentKey) {
    guard contains(key) else { return }
    if !isKnownUniquelyReferenced(&shared) || !isNewest { detach() }
    count -= 1
    shared?.versions[key] = nil
    shared?.findings?.lookAgain(at: key)
  }

  /// How many of the keys have a stored document, expired or not.
  func countStored(in collection: DocumentCollection, reader: DocumentReader) throws -> Int {
    func isStored(_ key: DocumentKey) throws -> Bool {
      try reader.document(at: key, in: collection) != nil
    }
    return try findings(in: collection, reader: reader)?.count(of: self, where: isStored)
      ?? keys.count(where: isStored)
  }

  /// A cursor over the collection's documents or an index's entries, which may pass over those of hidden documents.
  func cursor(
    over index: IndexDefinition?, of collection: DocumentCollection, reader: DocumentReader
  ) throws -> any StorageCursor {
    let table: Table = index == nil ? .documents : .entries
    guard let findings = try findings(in: collection, reader: reader) else {
      return try reader.storage.cursor(in: table)
    }
    return try SkippingCursor(
      reader.storage.cursor(in: table), in: table, prefix: index?.prefix ?? collection.prefix,
      hidden: self, findings: findings)
  }

  /// What has been learnt, brought up to the reader's snapshot; nil if nothing is to be remembered.
  private func findings(in collection: DocumentCollection, reader: DocumentReader) throws
    -> HiddenFindings?
  {
    guard count > Self.fewCount, isNewest, reader.fixedSnapshotID != nil else { return nil }
    // Findings that fail halfway are dropped.
    if let known = shared?.findings.take(),
      try known.catchUp(with: self, in: collection, reader: reader)
    {
      shared?.findings = known
    } else {
      shared?.findings = reader.moment.map(HiddenFindings.init)
    }
    return shared?.findings
  }

  private mutating func detach() {
    let own = Shared()
    for key in keys { own.versions[key] = 0 }
    (shared, version) = (own, 0)
  }
}
