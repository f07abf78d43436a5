import LarderJSON

// Edits that keep every other byte of a compact document as it is.
extension ByteBuffer {
  /// Appends `json` with a top-level member set, in place if it exists and otherwise last, or `first`.
  package mutating func append(
    _ json: ByteView, setting name: String, to value: ByteView, first: Bool = false
  ) throws {
    var reader = JSONReader(json)
    if try name.withView({ try reader.findMember($0) }) {
      append(json.slice(0, reader.offset))
      append(value)
      try reader.skipValue()
      return append(json.slice(reader.offset, json.count))
    }
    let split = first ? 1 : json.count - 1
    append(json.slice(0, split))
    if !first && json.count > 2 { append(.comma) }
    appendJSON(name)
    append(.colon)
    append(value)
    if first && json.count > 2 { append(.comma) }
    append(json.slice(split, json.count))
  }

  /// Appends `json` without the values at `field` that `isGone` picks: out of an array, or as null.
  package mutating func append(
    _ json: ByteView, removingFrom field: Field, where isGone: (ByteView) -> Bool
  ) throws {
    var reader = JSONReader(json)
    try copy(&reader, removingAt: field.names[...], where: isGone)
  }

  private mutating func copy(
    _ reader: inout JSONReader, removingAt names: ArraySlice<[UInt8]>,
    where isGone: (ByteView) -> Bool
  ) throws {
    let start = reader.offset
    if reader.kind == .array {
      append(.openBracket)
      var hasElement = try reader.beginArray()
      while hasElement {
        var ahead = reader
        if names.isEmpty, isGone(try ahead.readRawValue()) {
          reader = ahead
        } else {
          try copy(&reader, removingAt: names, where: isGone)
          append(.comma)
        }
        hasElement = try reader.nextElement()
      }
      if self[count - 1] == .comma { truncate(to: count - 1) }
      return append(.closeBracket)
    }
    var inner = reader
    let whole = try reader.readRawValue()
    guard let name = names.first else { return append(isGone(whole) ? ByteView("null") : whole) }
    guard inner.kind == .object, try name.withView({ try inner.findMember($0) }) else {
      return append(whole)
    }
    append(reader.input.slice(start, inner.offset))
    try copy(&inner, removingAt: names.dropFirst(), where: isGone)
    append(reader.input.slice(inner.offset, reader.offset))
  }
}

extension Field {
  /// The document with these ids taken out of this link field, even if it has them only by default.
  package func removing(_ ids: Set<DocumentID>, from json: [UInt8]) throws -> [UInt8] {
    var edited = ByteBuffer()
    try withDefaultWritten(in: json).withView {
      try edited.append($0, removingFrom: self) { DocumentID(json: $0).map(ids.contains) ?? false }
    }
    return edited.view.array
  }

  private func withDefaultWritten(in json: [UInt8]) throws -> [UInt8] {
    guard let fallback = rule.default, names.count == 1 else { return json }
    var edited = ByteBuffer()
    return try json.withView { view in
      guard FieldReader().read(view).lacks(self) else { return json }
      try fallback.bytes.withView { try edited.append(view, setting: rule.path.names[0], to: $0) }
      return edited.view.array
    }
  }
}
