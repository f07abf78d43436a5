import LarderPlatform

/// A property whose place in the JSON is known, so that queries can work on the stored bytes.
final class NamedField: @unchecked Sendable {
  /// The field as one kind of value.
  struct View {
    let traits: ValueTraits
    let query: QueryField
  }

  /// What the property can be where its JSON is missing or null, if that is not simply nil.
  enum NullReadings {
    case known([Any])
    case unknown
  }

  let keyPath: AnyKeyPath
  let rule: FieldRule
  /// The generated property, if `@Model` named this field.
  let property: _Property?
  /// Set for an optional field inside an embedded value with a default, which the catalog does not have.
  let nullReadings: NullReadings?
  private let own: View
  /// For when the catalog makes the field a link that this program does not declare.
  private let asID: View

  init(
    keyPath: AnyKeyPath, rule: FieldRule, valueType: Any.Type, isID: Bool, property: _Property?,
    nullReadings: NullReadings? = nil
  ) {
    func view(isID: Bool) -> (FieldRule, View) {
      var traits = ValueTraits(valueType, isID: isID)
      var read = rule
      if case .date = traits.kind, case .date = rule.kind { traits.kind = rule.kind }
      read.kind = traits.kind
      if traits.expected == nil && !traits.isOptional { traits.expected = KeySet.null.complement }
      let query = QueryField(Field(read), typedExpecting: traits.expected)
      return (read, View(traits: traits, query: query))
    }
    self.keyPath = keyPath
    self.property = property
    self.nullReadings = nullReadings
    (self.rule, own) = view(isID: isID)
    asID = view(isID: true).1
  }

  var traits: ValueTraits { own.traits }
  var field: Field { own.query.field }

  func view(in collection: DocumentCollection) -> View {
    rule.kind == .plain && collection.links.contains { $0.rule.field == rule.path } ? asID : own
  }

  /// The field for a sort, which the engine gives up at a null that may stand for a default.
  func sortField(in collection: DocumentCollection) -> QueryField {
    let query = view(in: collection).query
    guard nullReadings != nil else { return query }
    let expected = (query.expected ?? .all).intersection(KeySet.null.complement)
    return QueryField(query.field, typedExpecting: expected)
  }

  /// The property's value, from the field's JSON alone.
  func decode(_ json: ByteView) throws -> Any {
    // Through an optional chain, the field is optional although the last property is not.
    if json[0] == UInt8(ascii: "n"),
      let optional = type(of: keyPath).valueType as? any AnyOptional.Type
    {
      return optional.absent
    }
    var reader = _Reader(json)
    if case .date(let epoch) = rule.kind { reader.epoch = epoch }
    if let property { return try property.read(&reader) }
    guard let type = type(of: keyPath).valueType as? any Decodable.Type else {
      throw UnexpectedValue()
    }
    return try reader.decode(type)
  }

  /// The key that a value of the property, or of one of its elements, has; nil if it has none.
  static func key(of value: Any, as kind: FieldKind) -> [UInt8]? {
    var writer = _Writer()
    if let plain = plainValue(value) {
      guard (try? plain._write(to: &writer)) != nil else { return nil }
    } else if let value = unwrapped(value) {
      guard let value = value as? any Encodable, (try? writer.encode(value)) != nil else {
        return nil
      }
    } else {
      return [ValueKey.Tag.null.rawValue]
    }
    return ValueKey.make(writer.bytes.view, as: kind)
  }
}
