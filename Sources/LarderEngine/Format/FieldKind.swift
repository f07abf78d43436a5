import LarderJSON

/// What a field's values mean beyond their JSON type, which decides how they compare.
package enum FieldKind: Hashable, Sendable {
  case plain
  /// Equal by key: `7` and `"7"`, or a UUID in either letter case.
  case id
  /// An instant. With an epoch, so is a bare number.
  case date(DateEpoch?)
  /// A number whose every digit counts. Format 1 has no such kind.
  case decimal

  var isDate: Bool { if case .date = self { true } else { false } }
}

/// Everything that decides which key a field's value has.
package struct KeyEncoding: Hashable, Sendable {
  package let kind: FieldKind
  package let format: StoreFormat
  /// Whether strings that differ only in letter case have one key.
  package let foldsCase: Bool

  package init(_ kind: FieldKind, format: StoreFormat, foldsCase: Bool = false) {
    self.kind = kind
    self.format = format
    self.foldsCase = foldsCase
  }
}

extension FieldKind: Codable {
  private var name: String {
    switch self {
    case .plain: "plain"
    case .id: "id"
    case .decimal: "decimal"
    case .date(let epoch): epoch?.rawValue ?? "date"
    }
  }

  package init(from decoder: any Decoder) throws {
    let name = try String(from: decoder)
    guard
      let kind = [.plain, .id, .decimal, FieldKind.date(DateEpoch(rawValue: name))].first(where: {
        $0.name == name
      })
    else {
      throw DecodingError.dataCorrupted(
        .init(
          codingPath: decoder.codingPath, debugDescription: "\(name.quoted) is not a kind of field")
      )
    }
    self = kind
  }

  package func encode(to encoder: any Encoder) throws {
    try name.encode(to: encoder)
  }
}
