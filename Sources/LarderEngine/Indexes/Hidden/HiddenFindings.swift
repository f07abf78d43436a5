import LarderJSON

/// What queries have learnt of how some hidden keys lie in the store, so that the next need not learn it again.
///
/// When a document is stored anew or no longer hidden, it forgets only what it knew of that one.
final class HiddenFindings {
  /// The snapshot that it is true of.
  private(set) var moment: DocumentReader.Moment
  /// In these, every storage key belongs to a hidden document.
  let stretches: KeyStretches = KeyStretches()
  /// The hidden keys that have a stored document, and the keys to ask about; nil before any count.
  private var counted: (stored: Set<DocumentKey>, unknown: Set<DocumentKey>)?
  /// The keys that have been hidden, shown or stored since it last caught up.
  private var changed: Set<DocumentKey> = []

  init(at moment: DocumentReader.Moment) {
    self.moment = moment
  }

  func lookAgain(at key: DocumentKey) { changed.insert(key) }

  /// Makes it true of the reader's snapshot. It returns false if what has changed since is not known.
  func catchUp(with hidden: HiddenKeys, in collection: DocumentCollection, reader: DocumentReader)
    throws -> Bool
  {
    if reader.fixedSnapshotID != moment.snapshotID {
      // After more changes than this, starting again costs no more than they did.
      let limit = 2 * hidden.count + 1024
      guard let keys = reader.changedKeys(in: collection, since: moment, atMost: limit),
        let now = reader.moment
      else { return false }
      changed.formUnion(keys)
      moment = now
    }
    for key in changed {
      counted?.stored.remove(key)
      counted?.unknown.insert(key)
      if !hidden.contains(key) { try cutStretches(at: key, in: collection, reader: reader) }
    }
    changed = []
    return true
  }

  /// How many of the keys pass a test of the store. It asks once for each, until that one changes.
  func count(of hidden: HiddenKeys, where isStored: (DocumentKey) throws -> Bool) rethrows -> Int {
    let unknown = counted?.unknown ?? Set(hidden.keys)
    var stored = counted.take()?.stored ?? []
    for key in unknown where try hidden.contains(key) && isStored(key) { stored.insert(key) }
    counted = (stored, [])
    return stored.count
  }

  /// Leaves a document and its index entries out of every stretch.
  private func cutStretches(
    at key: DocumentKey, in collection: DocumentCollection, reader: DocumentReader
  ) throws {
    guard let document = try reader.document(at: key, in: collection) else { return }
    collection.withStorageKey(key) { stretches.cut(at: $0, in: .documents) }
    let entries = try collection.orderedEntries(of: FieldReader().read(document.json), at: key)
    for position in 0..<entries.count { stretches.cut(at: entries[position], in: .entries) }
  }
}
