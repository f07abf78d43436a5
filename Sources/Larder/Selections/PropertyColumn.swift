import LarderPlatform

/// Makes the column for one property of a model, so that it gives what the decoded model would.
///
/// A value is taken as it is stored where that is plainly of the property's type. Any other is read from
/// the model, which may have a default or a reading of its own for it.
struct PropertyColumn {
  private let keyPath: AnyKeyPath
  /// Nil if the property's place in the JSON is not known.
  private let named: NamedField?
  private let isEach: Bool
  private let use: ColumnTranslation.Use
  private let filter: FilterTranslation
  private let traits: ValueTraits
  /// The type of each value that the column gives, without its optional.
  private let valueType: Any.Type
  /// Of that type, as if it were no id: a `String` is then compared as one.
  private let value: ValueTraits

  init(
    _ keyPath: AnyKeyPath, named: NamedField?, isEach: Bool, use: ColumnTranslation.Use,
    filter: FilterTranslation
  ) {
    (self.keyPath, self.named, self.isEach, self.use, self.filter) = (
      keyPath, named, isEach, use, filter
    )
    let whole = type(of: keyPath).valueType
    traits = named?.traits ?? ValueTraits(whole, isID: false)
    guard isEach || traits.elementEquality != nil || traits.isOptional || traits.kind == .id else {
      (valueType, value) = (whole, traits)
      return
    }
    var held = (whole as? any AnyOptional.Type)?.wrappedType ?? whole
    if isEach, let list = held as? any Sequence.Type { held = list.sequenceElement }
    valueType = (held as? any AnyOptional.Type)?.wrappedType ?? held
    value = ValueTraits(valueType, isID: false)
  }

  var column: ModelColumn {
    let stored = named?.view(in: filter.collection).query.field
    let decoder = ValueDecoder(of: .property(keyPath), for: filter)
    if case .date(let epoch) = stored?.encoding.kind { decoder.epoch = epoch }
    if named == nil, let model = traits.baseType as? any ClassModel.Type {
      decoder.objectType = try? filter.scope.store.modelType(model)
    }
    let isDecimal = valueType == Decimal.self
    let kind =
      isDecimal || valueType == String.self ? value.kind : stored?.encoding.kind ?? value.kind
    let source: FieldColumn.Source =
      if let stored, named === filter.type.idField, valueType == Int.self || valueType == UUID.self
      {
        .id(stored, isUUID: valueType == UUID.self)
      } else if let stored {
        .field(stored)
      } else {
        .computed(jsonFromModel)
      }
    let column = FieldColumn(
      source,
      encoding: KeyEncoding(kind, format: filter.collection.format, foldsCase: use.ignoresCase),
      spread: isEach ? .elements : .oneValue, typing: typing(decoder: decoder))
    return ModelColumn(
      column: column, decoder: decoder, isMultiple: isEach,
      isDecimal: isDecimal)
  }

  /// The types of key that stand for exactly one value; none for a type that only Swift can compare.
  private var exactKeys: ValueKey.Tags {
    guard value.equality == .exact || valueType == Decimal.self,
      valueType != Date.self || filter.collection.format >= .two
    else { return [] }
    return value.expected?.tags ?? []
  }

  private func typing(decoder: ValueDecoder) -> FieldColumn.Typing {
    var typing = FieldColumn.Typing()
    let exact = exactKeys
    let isNullNil = traits.isOptional && named?.nullReadings == nil
    typing.exactKeys =
      isNullNil && !exact.isEmpty ? exact.union(ValueKey.Tags(from: .null, through: .null)) : exact
    if let named { typing.correct = correction(of: named, isNullNil: isNullNil, exact: exact) }
    if case .selected = use { return typing }
    guard exact.isEmpty && decoder.objectType == nil && !(valueType is any StoredComparable.Type)
    else { return typing }
    typing.unify = unification(decoder: decoder)
    if value.order != .exact && value.order != .approximate,
      let comparable = valueType as? any Comparable.Type
    {
      let (isLess, type) = (comparable.order, valueType)
      typing.precedes = { left, right in
        guard left[0] != UInt8(ascii: "n") && right[0] != UInt8(ascii: "n") else {
          return right[0] != UInt8(ascii: "n")
        }
        return try isLess(decoder.anyValue(left, as: type), decoder.anyValue(right, as: type))
      }
    }
    return typing
  }

  private func correction(of named: NamedField, isNullNil: Bool, exact: ValueKey.Tags) -> (
    ByteView, QueryRow
  ) throws -> [UInt8]? {
    let (isEach, format, fromModel) = (isEach, filter.collection.format, jsonFromModel)
    let isNumber = exact.contains(ValueKey.Tags(from: .zero, through: .zero))
    let isBoolean = valueType == Bool.self
    let isAnyKind = exact.isEmpty || valueType == Date.self
    func isPlain(_ json: ByteView) -> Bool {
      let first = json[0]
      if isAnyKind { return true }
      if isNumber { return first.isDigit || first == .minus }
      return isBoolean ? first == UInt8(ascii: "t") || first == UInt8(ascii: "f") : first == .quote
    }
    // A plain `Codable` model may make something of a value that the property's own type refuses.
    let triesDecoding = isAnyKind && named.property == nil
    return { json, row in
      var isTrusted =
        json[0] == UInt8(ascii: "n") ? isNullNil : isEach ? json[0] == .openBracket : isPlain(json)
      if isTrusted && isEach {
        try json.forEachElement { element in
          isTrusted = isPlain(element)
          return isTrusted
        }
      }
      if isTrusted && triesDecoding { isTrusted = (try? named.decode(json, format: format)) != nil }
      return isTrusted ? nil : try fromModel(row)
    }
  }

  /// Gives a value the JSON that its type writes, and in a group's key one JSON for all that are `==`.
  private func unification(decoder: ValueDecoder) -> (ByteView) throws -> [UInt8] {
    let type = valueType
    let isKey = if case .groupKey = use { true } else { false }
    var known: [[UInt8]: [UInt8]] = [RawJSON.null.bytes: RawJSON.null.bytes]
    var firstOfEqual: [AnyHashable: [UInt8]] = [:]
    return { stored in
      if let unified = known[stored.array] { return unified }
      let value = try decoder.anyValue(stored, as: type)
      var json = try storedJSON(of: value)
      if isKey, let hashable = unwrapped(value) as? AnyHashable {
        json = firstOfEqual[hashable] ?? json
        firstOfEqual[hashable] = json
      }
      if known.count < 4096 { known[stored.array] = json }
      return json
    }
  }

  private var jsonFromModel: (QueryRow) throws -> [UInt8] {
    let isInteger = valueType == Int.self && !isEach
    let holdsModels = named == nil && traits.baseType is any ClassModel.Type
    return { [filter, keyPath] row in
      let document = try row.document()
      let found = try filter.model(for: document)[keyPath: keyPath]
      if isInteger, let integer = found as? Int { return Array(String(integer).utf8) }
      let value = found.flatMap(unwrapped)
      if holdsModels {
        let list = value as? [any ClassModel]
        return StoredIDs(
          of: list ?? [value as? any ClassModel].compactMap(\.self), isToMany: list != nil
        ).bytes
      }
      do {
        return try storedJSON(of: value as Any)
      } catch let error where !(error is StoreError) {
        throw filter.type.encodingFailure(error, id: filter.collection.id(of: document))
      }
    }
  }
}

extension Sequence {
  fileprivate static var sequenceElement: Any.Type { Element.self }
}

extension Comparable {
  fileprivate static var order: (Any, Any) -> Bool { SortStep.order(of: Self.self) }
}
