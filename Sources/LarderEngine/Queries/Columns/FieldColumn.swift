import LarderJSON
import LarderPlatform

/// A value of the document itself. It is taken from the row's index entry where that gives the same.
package final class FieldColumn: QueryColumn {
  package enum Source {
    case field(Field)
    /// The id, of a model whose ids are all UUIDs or all integers, and so follow from their keys.
    case id(Field, isUUID: Bool)
    /// Anything else, as JSON.
    case computed((QueryRow) throws -> [UInt8])
  }

  /// What an array counts as among keys.
  package enum Spread {
    case oneValue
    /// Each element is a value, and null is none.
    case elements
    /// Each element is a value, and anything but an array is one value.
    case elementsOrValue
  }

  /// What an asker's type says about the values.
  package struct Typing {
    /// The keys that stand for exactly one value of the type, or of its elements.
    package var exactKeys: ValueKey.Tags = []
    /// Gives the JSON that the asker reads the value as, if that may not be the stored JSON.
    package var correct: ((ByteView, QueryRow) throws -> [UInt8]?)?
    /// Gives all values that are equal for the asker one JSON.
    package var unify: ((ByteView) throws -> [UInt8])?
    package var precedes: ValueOrder?

    package init() {}
  }

  let spread: Spread
  private let source: Source
  /// Nil for a computed value.
  private let field: Field?
  private let encoding: KeyEncoding
  private let typing: Typing
  /// The keys that need no spelling.
  private let plainKeys: ValueKey.Tags
  /// The index that was met last, and the field's column in it.
  private var place: (index: ObjectIdentifier, column: Int?)?
  private var text: ByteBuffer = ByteBuffer()
  @exclusivity(unchecked) private var key: ByteBuffer = ByteBuffer()

  /// With no `typing`, values are as they are stored.
  package init(
    _ source: Source, encoding: KeyEncoding, spread: Spread = .oneValue, typing: Typing? = nil
  ) {
    self.source = source
    field =
      switch source {
      case .field(let field), .id(let field, _): field
      case .computed: nil
      }
    self.encoding = encoding
    self.spread = spread
    self.typing = typing ?? Typing()
    // Without a type, the spelling of a date or a UUID matters.
    let strings = ValueKey.Tags(from: .string, through: .string)
    plainKeys = typing?.exactKeys ?? strings.union(ValueKey.Tags(from: .null, through: .positive))
  }

  /// Whether a selection can give a key's value in place of the stored JSON, whose spelling is lost.
  var isSelectableFromKeys: Bool { !typing.exactKeys.isEmpty }

  package var sourceFields: [Field]? {
    switch source {
    case .field(let field): [field]
    case .id: []
    case .computed: nil
    }
  }

  package var precedes: ValueOrder? { typing.precedes }

  package func forEachKey(of row: QueryRow, _ body: (ByteView, ByteView?) throws -> Void) throws {
    if let key = entryKey(of: row) { return try body(key, nil) }
    // The document has all its elements, and such an entry stands for only one.
    if spread != .oneValue && column(in: row) == row.elementColumn { throw UnexpectedValue() }
    let json = try value(of: row)
    guard spread == .elements || (spread == .elementsOrValue && json[0] == .openBracket) else {
      return try give(json, to: body)
    }
    try json.forEachElement { element in
      try give(element, to: body)
      return true
    }
  }

  package func json(of row: QueryRow) throws -> ByteView {
    if let key = selectableKey(of: row) {
      text.truncate()
      if text.appendJSON(ofKey: key) { return text.view }
    }
    return try value(of: row)
  }

  /// The value of an `Int` field, with no JSON in between; nil unless it is plainly an integer.
  package func integer(of row: QueryRow) throws -> Int? {
    if let key = selectableKey(of: row) { return ValueKey.integer(key) }
    if case .id(_, isUUID: false) = source, let id = DocumentID.integer(withKey: row.key) {
      return id
    }
    guard let field else { return nil }
    var reader = JSONReader(try row.json(of: field))
    return reader.input.smallPositiveInteger
      ?? (reader.kind == .number ? try? reader.readInt() : nil)
  }

  /// The value of a `String` field, likewise; nil unless it is plainly a string.
  package func string(of row: QueryRow) throws -> String? {
    if let key = selectableKey(of: row), key[0] == ValueKey.Tag.string.rawValue, key.count >= 2 {
      return String(unsafeUninitializedCapacity: key.count &- 2) { text in
        for position in 0..<key.count &- 2 { text[position] = key[position &+ 1] &- 1 }
        return key.count &- 2
      }
    }
    guard let field else { return nil }
    var reader = JSONReader(try row.json(of: field))
    return reader.current == .quote ? try? reader.readString() : nil
  }

  /// The value's key, if the row's entry says all that there is to say of the value.
  @inline(__always)
  func entryKey(of row: QueryRow) -> ByteView? {
    guard let column = column(in: row),
      column == row.elementColumn ? spread != .oneValue : spread != .elements,
      case let key = row.indexedKey(column), plainKeys.contains(tagOf: key)
    else { return nil }
    return key
  }

  @inline(__always)
  private func selectableKey(of row: QueryRow) -> ByteView? {
    guard let column = column(in: row), column != row.elementColumn,
      case let key = row.indexedKey(column), typing.exactKeys.contains(tagOf: key),
      key[0] != ValueKey.Tag.string.rawValue || ValueKey.isOnlySpelling(key)
    else { return nil }
    return key
  }

  /// The field's column in the row's entry, if it has one that is keyed as this column is.
  @inline(__always)
  private func column(in row: QueryRow) -> Int? {
    guard let index = row.indexID else { return nil }
    if place?.index != index {
      var column: Int?
      if case .field(let field) = source, field.encoding == encoding {
        column = row.index?.fields.firstIndex(where: field.readsLike)
      }
      place = (index, column)
    }
    return place?.column
  }

  @inline(__always)
  private func value(of row: QueryRow) throws -> ByteView {
    switch source {
    case .computed(let compute): return keeping(try compute(row))
    case .field(let field): return try storedValue(of: field, in: row)
    case .id(let field, let isUUID):
      text.truncate()
      if isUUID {
        text.appendJSON(row.key.uuid)
      } else if let integer = DocumentID.integer(withKey: row.key) {
        text.appendJSON(integer)
      } else {
        return try storedValue(of: field, in: row)
      }
      return text.view
    }
  }

  @inline(__always)
  private func storedValue(of field: Field, in row: QueryRow) throws -> ByteView {
    let json = try row.json(of: field)
    if let corrected = try typing.correct?(json, row) { return keeping(corrected) }
    // A default or a gathered array is in a buffer that the row's other columns use too.
    guard field.rule.default != nil || field.names.count > 1 else { return json }
    text.truncate()
    text.append(json)
    return text.view
  }

  private func keeping(_ json: [UInt8]) -> ByteView {
    text.truncate()
    text.append(json)
    return text.view
  }

  @inline(__always)
  private func give(_ json: ByteView, to body: (ByteView, ByteView?) throws -> Void) throws {
    guard let unify = typing.unify else { return try giveAsItIs(json, to: body) }
    try unify(json).withView { try giveAsItIs($0, to: body) }
  }

  private func giveAsItIs(_ json: ByteView, to body: (ByteView, ByteView?) throws -> Void) throws {
    key.truncate()
    if json[0] == .openBracket {
      key.appendKey(ofContents: json)
    } else {
      key.appendKey(of: json, as: encoding)
    }
    try body(key.view, plainKeys.contains(tagOf: key.view) && !encoding.foldsCase ? nil : json)
  }
}
