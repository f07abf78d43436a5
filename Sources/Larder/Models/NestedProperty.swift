/// A property inside an `@Embeddable` value, as a key path such as `\.address?.city` names it.
struct NestedProperty {
  /// From the model's own property to the one that is named.
  private let steps: [_Property]

  /// Nil unless every step is a stored property of a type that a macro has described.
  ///
  /// Swift cannot take a key path apart, so this compares its description with each property's.
  init?(_ keyPath: AnyKeyPath, in shape: _Shape) {
    guard let steps = Self.steps(matching: Self.components(of: keyPath), in: shape), steps.count > 1
    else { return nil }
    self.steps = steps
  }

  var path: FieldPath { FieldPath(names: steps.map(\.key)) }
  var property: _Property { steps[steps.count - 1] }

  /// How the field is read. Only a property's own epoch says how to read a bare number.
  var rule: FieldRule {
    var rule = FieldRule(path: path)
    for case .epoch(let epoch) in property.options.map(\.meaning) { rule.kind = .date(epoch) }
    return rule
  }

  /// The catalog knows only top-level defaults, so these are the values that hide behind a null.
  func nullReadings(of valueType: Any.Type) -> NamedField.NullReadings? {
    // A field that is not optional cannot be null, so a query decodes any document where it is.
    guard let optional = valueType as? any AnyOptional.Type else { return nil }
    // A generated default of the model's own property is written into the document at open.
    guard steps.dropFirst().dropLast().allSatisfy({ $0.defaultJSON == nil }),
      steps[0].defaultJSON == nil || !steps[0].hasConstantDefault
    else { return .unknown }
    guard let makeDefault = property.defaultJSON else { return nil }
    let value = try? makeDefault().bytes.withView { json in
      var reader = _Reader(json)
      return try property.read(&reader)
    }
    guard property.hasConstantDefault, let value else { return .unknown }
    return .known([optional.absent, value])
  }

  private static func steps(matching text: Substring, in shape: _Shape) -> [_Property]? {
    for property in shape.properties where property.target == nil {
      let own = components(of: property.keyPath)
      guard text.hasPrefix(own) else { continue }
      let rest = text.dropFirst(own.count).drop { $0 == "?" || $0 == "!" }
      if rest.isEmpty { return [property] }
      let valueType = type(of: property.keyPath).valueType
      let inner = (valueType as? any AnyOptional.Type)?.wrappedType ?? valueType
      if rest.first == ".", let shape = (inner as? any _GeneratedObject.Type)?._generatedShape,
        let following = steps(matching: rest, in: shape)
      {
        return [property] + following
      }
    }
    return nil
  }

  /// The description without its root type: `.address?.city?` for `\Person.address?.city`.
  private static func components(of keyPath: AnyKeyPath) -> Substring {
    String(reflecting: keyPath).dropFirst(1 + String(describing: type(of: keyPath).rootType).count)
  }
}
