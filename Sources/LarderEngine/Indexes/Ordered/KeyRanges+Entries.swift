import LarderJSON

extension [KeySet.Range] {
  /// These ranges of one column, after each value of the columns before it; nil if there are none before.
  func prefixed(by prefixes: [KeySet.Range]?) -> [KeySet.Range] {
    prefixes?.flatMap { prefix in
      map {
        $0.isPoint
          ? KeySet.Range(point: prefix.lower + $0.lower)
          : KeySet.Range(lower: prefix.lower + $0.lower, upper: prefix.lower + $0.upper)
      }
    } ?? self
  }

  /// The ranges with their bounds cut as entries are, and joined where they then overlap.
  func cutLikeEntries(of index: IndexDefinition, areWholeValues: Bool = false) -> [KeySet.Range] {
    let longest = IndexEntry.longestValue
    guard
      contains(where: { $0.lower.count >= longest || (!$0.isPoint && $0.upper.count > longest) })
    else {
      return self
    }
    let cut = map { range in
      guard !areWholeValues else {
        var value = ByteBuffer()
        range.lower.withView { value.append(entryValue: $0, format: index.format) }
        return KeySet.Range(point: value.view.array)
      }
      let upper = [UInt8](range.upper.prefix(longest))
      return KeySet.Range(
        lower: [UInt8](range.lower.prefix(longest)),
        upper: range.upper.count > longest ? upper.successor : upper)
    }
    return KeySet(merging: cut).ranges
  }
}
