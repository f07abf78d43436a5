import LarderJSON
import LarderPlatform

/// A column of the documents that a link leads to. Where a link to one leads to none, it is null.
package final class RelatedColumn: QueryColumn {

  /// The most related documents whose values are remembered.
  private static var mostRemembered: Int { 1 << 18 }

  private let hop: Hop
  private let inner: any QueryColumn
  private let givesNull: Bool
  /// Many documents can share the one that they lead to, which is then read once.
  ///
  /// Each has its positions in `keys`, where every key is followed by its spelling, or by an empty one.
  @exclusivity(unchecked) private var values: [DocumentKey: Range<Int>] = [:]
  @exclusivity(unchecked) private var keys: KeyBatch = KeyBatch()
  private var last: (key: DocumentKey, values: Range<Int>)?
  private var texts: [DocumentKey: [UInt8]] = [:]
  private var text: ByteBuffer = ByteBuffer()

  /// Without `givesNull`, a link that leads to none gives no key at all.
  package init(_ inner: any QueryColumn, through hop: Hop, givesNull: Bool = true) {
    self.givesNull = givesNull
    self.hop = hop
    self.inner = inner
  }

  package var sourceFields: [Field]? { hop.direction == .forward ? [hop.holding.field] : nil }
  package var precedes: ValueOrder? { inner.precedes }

  package func forEachKey(of row: QueryRow, _ body: (ByteView, ByteView?) throws -> Void) throws {
    var isRelated = false
    try hop.forEachTarget(of: row) { related in
      isRelated = true
      guard hop.direction == .forward else {
        try inner.forEachKey(of: related, body)
        return true
      }
      let found = try rememberedValues(of: related)
      for position in stride(from: found.lowerBound, to: found.upperBound, by: 2) {
        try body(keys[position], keys[position + 1].isEmpty ? nil : keys[position + 1])
      }
      return true
    }
    guard !isRelated, givesNull, try !givesList(for: row) else { return }
    try ByteView.with(bytesOf: ValueKey.Tag.null.rawValue) { try body($0, nil) }
  }

  package func json(of row: QueryRow) throws -> ByteView {
    let isList = try givesList(for: row)
    text.truncate()
    try hop.forEachTarget(of: row) { related in
      var json = try texts[related.key] ?? inner.json(of: related).array
      if hop.direction == .forward {
        if texts.count == Self.mostRemembered { texts = [:] }
        texts[related.key] = json
      }
      // The lists of several steps make one list.
      if isList, try (inner as? RelatedColumn)?.givesList(for: related) == true {
        json = json.dropFirst().dropLast()
      }
      if isList && !json.isEmpty { text.append(text.count == 0 ? .openBracket : .comma) }
      text.append(json)
      return isList
    }
    guard text.count > 0 else { return isList ? ByteView("[]") : ByteView("null") }
    if isList { text.append(.closeBracket) }
    return text.view
  }

  private func givesList(for row: QueryRow) throws -> Bool {
    try hop.isToMany ?? (row.json(of: hop.holding.field)[0] == .openBracket)
  }

  private func rememberedValues(of related: QueryRow) throws -> Range<Int> {
    if let last, last.key == related.key { return last.values }
    if let known = values[related.key] { return known }
    if values.count == Self.mostRemembered {
      values = [:]
      keys.removeAll()
    }
    let (key, start) = (related.key, keys.count)
    last = nil
    try inner.forEachKey(of: related) { key, spelling in
      keys.append(key)
      keys.append(spelling ?? .empty)
    }
    (values[key], last) = (start..<keys.count, (key, start..<keys.count))
    return start..<keys.count
  }
}
