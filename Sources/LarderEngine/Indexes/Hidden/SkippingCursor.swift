import LarderJSON

/// Jumps over stretches of hidden keys, and notes each for the next query.
///
/// A loop that takes the first job and marks it done would otherwise walk over all that it has done.
final class SkippingCursor: StorageCursor {
  private let base: any StorageCursor
  private let table: Table
  private let prefix: UInt32
  private let hidden: HiddenKeys
  private let findings: HiddenFindings
  private let snapshotID: Int

  init(
    _ base: any StorageCursor, in table: Table, prefix: UInt32, hidden: HiddenKeys,
    findings: HiddenFindings
  ) {
    (self.base, self.table, self.prefix) = (base, table, prefix)
    (self.hidden, self.findings, snapshotID) = (hidden, findings, findings.moment.snapshotID)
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

  /// Whether a storage key ends with a hidden document's.
  private func isHidden(_ key: ByteView) -> Bool {
    key.count >= 20 && key.load(UInt32.self, at: 0).bigEndian == prefix
      && hidden.contains(key.documentKey(at: key.count - 16))
  }

  private func skip(from first: StorageEntry?, forwards: Bool) throws -> StorageEntry? {
    // A query inside this one may have moved the findings on, to more keys or a later snapshot.
    guard hidden.isNewest, findings.moment.snapshotID == snapshotID else { return first }
    var (entry, passed, steps): (StorageEntry?, KeyStretches.Stretch?, Int) = (first, nil, 0)
    while let key = entry?.key, isHidden(key) {
      // On a damaged page, keys that are out of order could lead round in a circle.
      if let passed, forwards ? passed.endsAfter(key) : !passed.startsAfter(key) { break }
      let known = findings.stretches.stretch(holding: key, in: table)
      let stretch = known ?? KeyStretches.Stretch(just: key)
      (passed, steps) = (passed?.joined(to: stretch) ?? stretch, steps + 1)
      if let known {
        entry =
          try forwards
          ? known.end.withView(base.seek(to:)) : known.start.withView(base.seek(before:))
      } else {
        entry = try forwards ? base.next() : base.previous()
      }
    }
    if let passed, steps > 1 { findings.stretches.add(passed, in: table) }
    return entry
  }
}
