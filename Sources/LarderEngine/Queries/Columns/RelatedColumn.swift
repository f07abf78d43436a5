import LarderJSON
import LarderPlatform

/// A column of the documents that a link leads to. Where a link to one leads to none, it is null.
package final class RelatedColumn: QueryColumn {
  private typealias Value = (key: [UInt8], spelling: [UInt8]?)

  /// The most related documents whose values are remembered.
  private static var mostRemembered: Int { 1 << 18 }

  private let hop: Hop
  private let inner: any QueryColumn
  private let givesNull: Bool
  /// Many documents can share the one that they lead to, which is then read once.
  @exclusivity(unchecked) private var values: [DocumentKey: [Value]] = [:]
  @exclusivity(unchecked) private var texts: [DocumentKey: [UInt8]] = [:]
  @exclusivity(unchecked) private var text: ByteBuffer = ByteBuffer()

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
      for (key, spelling) in try rememberedValues(of: related) {
        try key.withView { key in
          try spelling.map { try $0.withView { try body(key, $0) } } ?? body(key, nil)
        }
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

  private func rememberedValues(of related: QueryRow) throws -> [Value] {
    if let known = values[related.key] { return known }
    var found: [Value] = []
    try inner.forEachKey(of: related) { found.append(($0.array, $1?.array)) }
    if values.count == Self.mostRemembered { values = [:] }
    values[related.key] = found
    return found
  }
}
