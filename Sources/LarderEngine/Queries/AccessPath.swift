import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// One way to find every document that may match a query.
struct AccessPath {
  enum Source {
    case documents([ClosedRange<UUID>])
    /// Ranges of an index's values within one lane.
    case entries(Index, lane: Int, [KeySet.Range])
    /// May give a document more than once.
    case union([AccessPath])
  }

  /// How the source's order relates to the one asked for.
  enum Order: Comparable {
    case unrelated
    /// Right for the first sort field only.
    case leading
    case exact
  }

  var source: Source
  /// Whether it skips any document.
  var isNarrow: Bool = false
  /// The conjuncts, by position, that an uncut entry is proof of.
  var covered: Set<Int> = []
  var order: Order = .unrelated
  var isBackwards: Bool = false
  /// The keys of the index's fields that come before the sort fields.
  var orderPrefix: [UInt8] = []

  var name: String {
    switch source {
    case .documents: isNarrow ? "id" : "scan"
    case .entries(let index, _, _): "index \(index.rule.fields.label)"
    case .union(let paths):
      paths.map(\.name).reduce(into: []) { if !$0.contains($1) { $0.append($1) } }.joined(
        separator: " and ")
    }
  }
}

extension [KeySet.Range] {
  /// The ranges with their bounds cut as entries are, and joined where they then overlap.
  fileprivate var cut: [KeySet.Range] {
    let longest = IndexEntry.longestValue
    guard contains(where: { $0.lower.count > longest || $0.upper.count > longest }) else {
      return self
    }
    let sets = map { range in
      let upper = [UInt8](range.upper.prefix(longest))
      return KeySet(
        lower: [UInt8](range.lower.prefix(longest)),
        upper: range.upper.count > longest ? upper.successor : upper)
    }
    return KeySet(unionOf: sets).ranges
  }
}

/// Where a walk starts: at an index value, and within it at a document if one is given.
struct Resumption {
  var value: [UInt8]
  var key: UUID?
}

extension DocumentTransaction {
  /// A document's key, with the document or the index entry that gave it.
  typealias Visit = (_ key: UUID, _ document: StoredDocument?, _ entry: IndexEntry?) throws -> Bool

  /// Visits what a path finds until `visit` returns false, and returns false if it did.
  @discardableResult
  final func walk(
    _ path: AccessPath, in collection: DocumentCollection, from start: Resumption? = nil,
    _ visit: Visit
  ) throws -> Bool {
    switch path.source {
    case .union(let paths): try paths.allSatisfy { try walk($0, in: collection, visit) }
    case .documents where !path.isNarrow && !path.isBackwards && start == nil:
      try walkAll(of: collection, visit)
    case .documents(let ranges):
      try (path.isBackwards ? ranges.reversed() : ranges).allSatisfy {
        try walk($0, of: collection, backwards: path.isBackwards, from: start?.key, visit)
      }
    case .entries(let index, let lane, let ranges):
      try (path.isBackwards ? ranges.cut.reversed() : ranges.cut).allSatisfy {
        try walk(
          $0, under: index.header(lane: lane), backwards: path.isBackwards, from: start, visit)
      }
    }
  }

  private func walkAll(of collection: DocumentCollection, _ visit: Visit) throws -> Bool {
    var wantsMore = true
    try scan(collection) { document in
      wantsMore = try visit(document.key, document, nil)
      return wantsMore
    }
    return wantsMore
  }

  private func walk(
    _ range: ClosedRange<UUID>, of collection: DocumentCollection, backwards: Bool,
    from start: UUID?, _ visit: Visit
  ) throws -> Bool {
    let first =
      backwards
      ? min(range.upperBound, start ?? range.upperBound)
      : max(range.lowerBound, start ?? range.lowerBound)
    let from = collection.withStorageKey(first) { $0.array } + (backwards ? [0] : [])
    let (low, high) = (range.lowerBound.halves, range.upperBound.halves)
    var wantsMore = true
    try from.withView { from in
      try storage.scan(.documents, from: from, backwards: backwards) { key, value in
        guard key.hasPrefix(from.slice(0, 4)) else { return false }
        if key.count == DocumentCollection.keyLength, case let place = key.uuid(at: 4).halves,
          place < low || place > high
        {
          return false
        }
        let document = try collection.open(value, storageKey: key)
        wantsMore = try visit(document.key, document, nil)
        return wantsMore
      }
    }
    return wantsMore
  }

  private func walk(
    _ range: KeySet.Range, under header: [UInt8], backwards: Bool, from start: Resumption?,
    _ visit: Visit
  ) throws -> Bool {
    let longest = IndexEntry.longestValue
    var (lower, upper) = (header + range.lower, header + range.upper)
    let startStem = start.map { header + $0.value.prefix(longest) }
    var startKey: [UInt8] = []
    if let key = start?.key, let value = start?.value, value.count < longest {
      startKey = ByteView.with(bytesOf: key.uuid) { $0.array }
    }

    guard backwards else {
      if let startStem, lower.lexicographicallyPrecedes(startStem + startKey) {
        lower = startStem + startKey
      }
      return try walk(from: lower, upTo: upper, visit)
    }
    // Values fall, but documents with one value still come in rising order of their keys.
    if let end = startStem?.successor, end.lexicographicallyPrecedes(upper) { upper = end }
    while let stem = try lastStem(from: lower, upTo: upper) {
      guard try walk(from: stem == startStem ? stem + startKey : stem, upTo: stem.successor, visit)
      else { return false }
      upper = stem
    }
    return true
  }

  private func walk(from lower: [UInt8], upTo upper: [UInt8], _ visit: Visit) throws -> Bool {
    var wantsMore = true
    try lower.withView { lower in
      try upper.withView { upper in
        try storage.scan(.entries, from: lower, backwards: false) { bytes, _ in
          guard bytes.compare(upper) < 0 else { return false }
          let entry = try IndexEntry(checking: bytes)
          wantsMore = try visit(entry.key, nil, entry)
          return wantsMore
        }
      }
    }
    return wantsMore
  }

  private func lastStem(from lower: [UInt8], upTo upper: [UInt8]) throws -> [UInt8]? {
    var stem: [UInt8]?
    try upper.withView { upper in
      try storage.scan(.entries, from: upper, backwards: true) { bytes, _ in
        // On a damaged page, a key that is out of order would keep the walk from ending.
        if lower.withView({ bytes.compare($0) >= 0 }) && bytes.compare(upper) < 0 {
          stem = try IndexEntry(checking: bytes).stem.array
        }
        return false
      }
    }
    return stem
  }

  /// The document that an index entry names.
  final func indexedDocument(at key: UUID, in collection: DocumentCollection) throws
    -> StoredDocument
  {
    guard let document = try document(at: key, in: collection) else {
      throw StoreError(
        .damaged, "an index of \(collection.name) names a document that does not exist",
        advice: "Run `larder verify --repair`.", collection: collection.name)
    }
    return document
  }
}
