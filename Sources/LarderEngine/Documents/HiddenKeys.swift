import LarderJSON

/// The stored documents of one collection that a query leaves out, because a context has changed them.
///
/// It is a value. Adding a key is quick even while an earlier query still has a copy.
package struct HiddenKeys {
  /// What all copies share.
  fileprivate final class Shared {
    /// The version that each key came in.
    var versions: [DocumentKey: Int] = [:]
    var version: Int = 0
    var findings: Findings?
  }

  /// What has been learnt about the keys while their collection has not changed.
  fileprivate struct Findings {
    let storedVersion: Int
    /// For a storage key, the last of the hidden ones that follow it with no other between; and the same backwards.
    var runEnds: (forwards: [[UInt8]: [UInt8]], backwards: [[UInt8]: [UInt8]]) = ([:], [:])
    var inRuns: Set<DocumentKey> = []
    /// The keys that have a stored document, and those that have not been looked for; nil before any count.
    var counted: (stored: Set<DocumentKey>, unknown: Set<DocumentKey>)?
  }

  package private(set) var count: Int = 0
  private var shared: Shared?
  private var version: Int = 0

  package init() {}

  package var isEmpty: Bool { count == 0 }

  package func contains(_ key: DocumentKey) -> Bool {
    shared?.versions[key].map { $0 <= version } ?? false
  }

  package mutating func insert(_ key: DocumentKey) {
    guard !contains(key) else { return }
    if newest == nil { detach() }
    (count, version) = (count + 1, version + 1)
    shared?.versions[key] = version
    shared?.version = version
    shared?.findings?.counted?.unknown.insert(key)
  }

  package mutating func remove(_ key: DocumentKey) {
    guard contains(key) else { return }
    if !isKnownUniquelyReferenced(&shared) || newest == nil { detach() }
    count -= 1
    shared?.versions[key] = nil
    shared?.findings?.counted?.stored.remove(key)
    shared?.findings?.counted?.unknown.remove(key)
    if shared?.findings?.inRuns.contains(key) == true { shared?.findings = nil }
  }

  /// How many of the keys pass a test of the store. It asks once for each key at one version of the collection.
  func count(
    atVersion storedVersion: @autoclosure () -> Int?, where isStored: (DocumentKey) throws -> Bool
  ) throws
    -> Int
  {
    guard !isEmpty, let shared = learning(atVersion: storedVersion()) else {
      return try keys.count(where: isStored)
    }
    if shared.findings?.counted == nil { shared.findings?.counted = ([], Set(keys)) }
    for key in shared.findings?.counted?.unknown ?? [] where try isStored(key) {
      shared.findings?.counted?.stored.insert(key)
    }
    shared.findings?.counted?.unknown = []
    return shared.findings?.counted?.stored.count ?? 0
  }

  /// A cursor that may pass over hidden documents, or their index entries, among the keys with a prefix.
  func skipping(
    _ cursor: any StorageCursor, prefix: UInt32, atVersion storedVersion: @autoclosure () -> Int?
  )
    -> any StorageCursor
  {
    guard count > 16, let storedVersion = storedVersion(), learning(atVersion: storedVersion) != nil
    else {
      return cursor
    }
    return SkippingCursor(cursor, hidden: self, prefix: prefix, storedVersion: storedVersion)
  }

  /// Nil if a later copy has more keys.
  private var newest: Shared? { shared?.version == version ? shared : nil }

  private var keys: [DocumentKey] {
    shared?.versions.compactMap { $0.value <= version ? $0.key : nil } ?? []
  }

  fileprivate func learning(atVersion storedVersion: Int?) -> Shared? {
    guard let storedVersion, let shared = newest else { return nil }
    if shared.findings?.storedVersion != storedVersion {
      shared.findings = Findings(storedVersion: storedVersion)
    }
    return shared
  }

  private mutating func detach() {
    let own = Shared()
    for key in keys { own.versions[key] = 0 }
    (shared, version) = (own, 0)
  }
}

/// Jumps over runs of hidden keys, and notes where each ends for the next query.
///
/// A loop that takes the first job and marks it done would otherwise walk over all that it has done.
private final class SkippingCursor: StorageCursor {
  private let base: any StorageCursor
  private let hidden: HiddenKeys
  private let prefix: UInt32
  private let storedVersion: Int

  init(_ base: any StorageCursor, hidden: HiddenKeys, prefix: UInt32, storedVersion: Int) {
    (self.base, self.hidden, self.prefix, self.storedVersion) = (
      base, hidden, prefix, storedVersion
    )
  }

  func seek(to key: ByteView) throws -> StorageEntry? {
    try skip(from: base.seek(to: key), forwards: true)
  }

  func seek(before key: ByteView) throws -> StorageEntry? {
    try skip(from: base.seek(before: key), forwards: false)
  }

  func next() throws -> StorageEntry? { try skip(from: base.next(), forwards: true) }

  func previous() throws -> StorageEntry? { try skip(from: base.previous(), forwards: false) }

  func value(for key: ByteView) throws -> ByteView? { try base.value(for: key) }

  func close() { base.close() }

  /// The document that a storage key ends with, if it is hidden.
  private func hiddenDocument(of key: ByteView) -> DocumentKey? {
    guard key.count >= 20, key.load(UInt32.self, at: 0).bigEndian == prefix else { return nil }
    let document = key.documentKey(at: key.count - 16)
    return hidden.contains(document) ? document : nil
  }

  private func skip(from first: StorageEntry?, forwards: Bool) throws -> StorageEntry? {
    guard let first, hiddenDocument(of: first.key) != nil,
      let shared = hidden.learning(atVersion: storedVersion)
    else { return first }
    var (entry, met, last): (StorageEntry?, [[UInt8]], [UInt8]) = (first, [], [])
    while let key = entry?.key, let document = hiddenDocument(of: key) {
      // On a damaged page, keys that are out of order could lead round in a circle.
      guard met.isEmpty || last.withView({ forwards ? key.compare($0) > 0 : key.compare($0) < 0 })
      else { break }
      last = key.array
      met.append(last)
      shared.findings?.inRuns.insert(document)
      let end =
        forwards
        ? shared.findings?.runEnds.forwards[last] : shared.findings?.runEnds.backwards[last]
      if let end, end != last {
        last = end
        _ = try end.withView(base.seek(to:))
      }
      entry = try forwards ? base.next() : base.previous()
    }
    for key in met {
      if forwards {
        shared.findings?.runEnds.forwards[key] = last
      } else {
        shared.findings?.runEnds.backwards[key] = last
      }
    }
    return entry
  }
}
