import LarderPlatform

extension DecodingNode {
  /// Decodes the element or member at the cursor and passes it.
  @inline(__always)
  func decodeChild<Value: Decodable>(
    _ type: Value.Type, from reader: inout JSONReader, at step: () -> PathStep
  ) throws -> Value {
    guard let known = knownType(type) else {
      return try decodeInNode(type, from: &reader, at: step)
    }
    // Where the type is not known at compile time, every case's temporaries would be set up first.
    return try _isConcrete(type)
      ? decodeKnown(known, from: &reader, at: step) : decodeAnyKnown(known, from: &reader, at: step)
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  private func decodeAnyKnown<Value: Decodable>(
    _ known: KnownType, from reader: inout JSONReader, at step: () -> PathStep
  ) throws -> Value {
    try decodeKnown(known, from: &reader, at: step)
  }

  @inline(__always)
  private func decodeKnown<Value: Decodable>(
    _ known: KnownType, from reader: inout JSONReader, at step: () -> PathStep
  ) throws -> Value {
    let (offset, depth) = (reader.offset, reader.depth)
    do {
      return try read(known, from: &reader, at: step)
    } catch {
      (reader.offset, reader.depth) = (offset, depth)
      return try recover(known, from: error, with: &reader, at: step)
    }
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  private func recover<Value: Decodable>(
    _ known: KnownType, from error: any Error, with reader: inout JSONReader,
    at step: () -> PathStep
  ) throws -> Value {
    // Element by element, an array finds the coding path of its fault.
    guard !known.isArray else { return try decodeInNode(Value.self, from: &reader, at: step) }
    return try readWrapped(
      known, from: &reader, orThrow: decodingError(error, decoding: Value.self, at: step()))
  }

  @inline(__always)
  private func decodeInNode<Value: Decodable>(
    _ type: Value.Type, from reader: inout JSONReader, at step: () -> PathStep
  ) throws -> Value {
    let child = source.lendNode(parent: self, step: step(), at: reader)
    defer { source.nodes.takeBack(child) }
    return try child._withUnsafeGuaranteedRef { child in
      try child.run(passing: &reader) { try $0.construct(type) }
    }
  }

  /// Decodes this node's own value.
  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
    guard let known = knownType(type) else { return try construct(type) }
    return try decodeOwn(known)
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  private func decodeOwn<Value: Decodable>(_ known: KnownType) throws -> Value {
    var rest = reader
    do {
      let value: Value = try read(known, from: &rest) { .root }
      if progress == .notBegun { complete(at: rest.offset) }
      return value
    } catch {
      guard !known.isArray else { return try construct(Value.self) }
      rest = reader
      return try readWrapped(
        known, from: &rest, orThrow: decodingError(error, decoding: Value.self))
    }
  }

  /// Decodes this node's value by running code that takes a `Decoder`.
  @inline(__always)
  private func construct<Value: Decodable>(_ type: Value.Type) throws -> Value {
    if let collection = source.collectionTypes.collection(type, at: reader) {
      return try read(collection)
    }
    return try source.hasUnusualOptions ? constructUnusually(type) : Value(from: self)
  }

  @inline(never)
  private func read<Collection: DecodableCollection, Value>(_ type: Collection.Type) throws -> Value
  {
    sameType(try Collection(reading: self))
  }

  @inline(never)
  private func constructUnusually<Value: Decodable>(_ type: Value.Type) throws -> Value {
    if type == Date.self, case .custom(let read) = source.options.dateDecodingStrategy {
      return sameType(try read(self))
    }
    if type == Data.self, case .custom(let read) = source.options.dataDecodingStrategy {
      return sameType(try read(self))
    }
    return try Value(from: self)
  }

  /// Nil for a type that needs a `Decoder`, by its nature or by the options.
  @inline(__always)
  private func knownType<Value>(_ type: Value.Type) -> KnownType? {
    let known = KnownType(type)
    guard known == .date || known == .data, source.hasUnusualOptions else { return known }
    return
      switch (known, source.options.dateDecodingStrategy, source.options.dataDecodingStrategy)
    {
    case (.date, .custom, _), (.data, _, .custom), (.data, _, .deferredToData): nil
    default: known
    }
  }

  @inline(__always)
  private func read<Value>(
    _ known: KnownType, from reader: inout JSONReader, at step: () -> PathStep
  ) throws -> Value {
    switch known {
    case .string: sameType(try reader.readString())
    case .int: sameType(try reader.readInt())
    case .bool: sameType(try reader.readBool())
    case .double: sameType(try nonFinite(from: &reader) ?? reader.readDouble(), from: Double.self)
    case .float:
      sameType(try nonFinite(from: &reader).map(Float.init) ?? reader.readFloat(), from: Float.self)
    case .uuid: sameType(try reader.readUUID())
    case .date: sameType(try readDate(from: &reader, at: step))
    case .decimal: sameType(try reader.readDecimal())
    case .url: sameType(try reader.readURL())
    case .data: sameType(try reader.readBase64())
    case .raw: sameType(try RawJSON(reading: &reader))
    case .int8: sameType(try reader.readInteger(Int8.self))
    case .int16: sameType(try reader.readInteger(Int16.self))
    case .int32: sameType(try reader.readInteger(Int32.self))
    case .int64: sameType(try reader.readInteger(Int64.self))
    case .int128: sameType(try reader.readInteger(Int128.self))
    case .uint: sameType(try reader.readInteger(UInt.self))
    case .uint8: sameType(try reader.readInteger(UInt8.self))
    case .uint16: sameType(try reader.readInteger(UInt16.self))
    case .uint32: sameType(try reader.readInteger(UInt32.self))
    case .uint64: sameType(try reader.readInteger(UInt64.self))
    case .uint128: sameType(try reader.readInteger(UInt128.self))
    case .strings: sameType(try reader.readStrings())
    case .ints: sameType(try reader.readInts())
    case .doubles: sameType(try reader.readDoubles())
    case .doubleArrays: sameType(try reader.readDoubleArrays())
    }
  }

  /// It throws, because an optional result would cost every caller a metadata look-up.
  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  private func readWrapped<Value>(
    _ known: KnownType, from reader: inout JSONReader, orThrow failure: @autoclosure () -> any Error
  ) throws -> Value {
    guard source.options.readsExtendedJSON,
      let value: Value = reader.readUnwrapping({ try read(known, from: &$0) { .root } })
    else { throw failure() }
    return value
  }

  private func readDate(from reader: inout JSONReader, at step: () -> PathStep) throws -> Date {
    switch source.options.dateDecodingStrategy {
    case .rfc3339 where reader.current == .quote: try reader.readDate(epoch: nil)
    case .rfc3339:
      try reader.readDate(
        epoch: source.options.epochForPath?(codingPath + step().codingKeys),
        rounding: source.options.epochRounding)
    case .iso8601: try reader.readText(orFail: .invalidDate) { Date(rfc3339: $0, strict: true) }
    case .secondsSince1970: DateEpoch.secondsSince1970.date(from: try reader.readDouble())
    case .millisecondsSince1970: DateEpoch.millisecondsSince1970.date(from: try reader.readDouble())
    case .deferredToDate, .custom: DateEpoch.secondsSince2001.date(from: try reader.readDouble())
    }
  }

  /// Passes a string that the options allow for infinity or NaN.
  @inline(__always)
  private func nonFinite(from reader: inout JSONReader) -> Double? {
    guard reader.current == .quote,
      case .convertFromString(let positive, let negative, let nan) = source.options
        .nonConformingFloatDecodingStrategy
    else { return nil }
    var rest = reader
    let text = try? rest.readString()
    guard text == positive || text == negative || text == nan else { return nil }
    reader = rest
    return text == positive ? .infinity : text == negative ? -.infinity : .nan
  }
}
