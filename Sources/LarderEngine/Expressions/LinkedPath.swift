/// One step over a link, as the tool writes it: `AlbumId` forwards, or `Track(AlbumId)` backwards.
package struct LinkStep: Hashable, Sendable {
  /// The link's field.
  package let field: FieldPath
  /// For a step backwards, the collection that has the field.
  package let holder: String?

  fileprivate init(parsing text: Substring) throws {
    guard text.hasSuffix(")"), let open = text.firstUnquoted("(") else {
      (field, holder) = (try FieldPath(parsing: String(text)), nil)
      return
    }
    field = try FieldPath(parsing: String(text[open.upperBound...].dropLast()))
    holder = try FieldPath(parsing: String(text[..<open.lowerBound])).names.joined(separator: ".")
  }
}

/// A field that may lie beyond links: `AlbumId->ArtistId->Name`.
package struct LinkedPath: Hashable, Sendable {
  package let steps: [LinkStep]
  package let field: FieldPath

  /// A field of the document itself.
  package init(_ field: FieldPath) {
    (steps, self.field) = ([], field)
  }

  package init(parsing text: String) throws {
    let parts = text.splitUnquoted(at: "->")
    steps = try parts.dropLast().map(LinkStep.init(parsing:))
    field = try FieldPath(parsing: String(parts[parts.count - 1]))
    try Self.checkDepth(of: steps)
  }

  /// Reads steps with `->` between them.
  static func steps(parsing text: String) throws -> [LinkStep] {
    try text.splitUnquoted(at: "->").map(LinkStep.init(parsing:))
  }

  private static func checkDepth(of steps: [LinkStep]) throws {
    guard steps.count > QueryLimits.levels else { return }
    throw StoreError(.limitExceeded, "a path follows more than \(QueryLimits.levels) links")
  }
}

extension String {
  /// The parts between the separators that are not inside backticks.
  package func splitUnquoted(at separator: String) -> [Substring] {
    var (parts, rest): ([Substring], Substring) = ([], self[...])
    while let found = rest.firstUnquoted(separator) {
      parts.append(rest[..<found.lowerBound])
      rest = rest[found.upperBound...]
    }
    return parts + [rest]
  }
}

extension Substring {
  fileprivate func firstUnquoted(_ mark: String) -> Range<Index>? {
    var isQuoted = false
    for position in utf8.indices {
      if utf8[position] == UInt8(ascii: "`") { isQuoted.toggle() }
      if !isQuoted && utf8[position...].starts(with: mark.utf8) {
        return position..<utf8.index(position, offsetBy: mark.utf8.count)
      }
    }
    return nil
  }
}
