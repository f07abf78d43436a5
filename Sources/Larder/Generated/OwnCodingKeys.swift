/// How a type's own `CodingKeys` names its properties for `Codable`. The stored form never uses it.
struct OwnCodingKeys {
  /// Each property's key; nil for one that is left out.
  let names: [String?]
  /// The keys that each property is read from, the first that is present counting.
  let accepted: [[String]]

  /// Nil if `type` is not an enum of coding keys.
  init?(_ type: Any.Type, for properties: [_Property]) {
    guard let keyType = type as? any CodingKey.Type, let keys = keyType.keysByCaseName else {
      return nil
    }
    // A property with no case is left out, unless it could then never be decoded.
    let names = properties.map { keys[$0.name] ?? ($0.mayBeMissing ? nil : $0.key) }
    self.names = names
    // JSON in the stored form, such as a dump, must not read as a row of defaults.
    accepted = zip(names, properties).map { name, property in
      name.map { names.contains(property.key) ? [$0] : [$0, property.key] } ?? []
    }
  }
}

extension CodingKey {
  fileprivate static var keysByCaseName: [String: String]? {
    plainCases(of: Self.self).map { cases in
      Dictionary(cases.map { ($0.name, $0.value.stringValue) }) { first, _ in first }
    }
  }
}
