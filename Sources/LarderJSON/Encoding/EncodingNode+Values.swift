import LarderPlatform

extension EncodingNode {
  /// Encodes this node's value by running code that takes an `Encoder`.
  @inline(__always)
  func runEncoding<Value: Encodable>(of value: Value) throws {
    if Value.self == Date.self, case .custom(let write) = output.options.dateEncodingStrategy {
      return try write(sameType(value), self)
    }
    if Value.self == Data.self, case .custom(let write) = output.options.dataEncodingStrategy {
      return try write(sameType(value), self)
    }
    if convertsKeys && Value.self is any StringKeyedDictionary.Type { convertsKeys = false }
    try value.encode(to: self)
  }

  /// Writes the types that need no `Encoder`; false, with nothing written, for any other.
  @inline(__always)
  func writeKnown<Value>(_ value: Value, depth: Int, at step: () -> PathStep) throws -> Bool {
    guard let known = KnownType(Value.self) else { return false }
    if known.isArray && depth &+ 2 > JSONReader.maximumDepth { return false }
    let mark = output.bytes.count
    do throws(JSONWriteError) {
      return try output.write(value, as: known)
    } catch {
      // Element by element, an array finds the coding path of its fault.
      output.bytes.truncate(to: mark)
      if known.isArray { return false }
      // Describing a `Date` that is not finite traps, so the error holds its interval.
      let culprit: Any =
        known == .date ? sameType(value, as: Date.self).timeIntervalSince1970 : value
      throw invalid(culprit, error.message, at: step())
    }
  }
}

extension EncodingOutput {
  @inline(__always)
  fileprivate func write<Value>(_ value: Value, as known: KnownType) throws(JSONWriteError) -> Bool
  {
    switch known {
    case .string: bytes.appendJSON(sameType(value, as: String.self))
    case .int: bytes.appendJSON(sameType(value, as: Int.self))
    case .bool: bytes.appendJSON(sameType(value, as: Bool.self))
    case .double:
      let number = sameType(value, as: Double.self)
      if number.isFinite { try bytes.appendJSON(number) } else { try writeNonFinite(number) }
    case .float:
      let number = sameType(value, as: Float.self)
      if number.isFinite {
        try bytes.appendJSON(number)
      } else {
        try writeNonFinite(Double(number))
      }
    case .uuid: bytes.appendJSON(sameType(value, as: UUID.self))
    case .date: return try write(sameType(value, as: Date.self))
    case .decimal: try bytes.appendJSON(sameType(value, as: Decimal.self))
    case .url: bytes.appendJSON(sameType(value, as: URL.self).absoluteString)
    case .data:
      guard case .base64 = options.dataEncodingStrategy else { return false }
      bytes.appendJSON(sameType(value, as: Data.self).base64EncodedString())
    case .raw: bytes.append(sameType(value, as: RawJSON.self).bytes)
    case .int8: bytes.appendJSON(integer: sameType(value, as: Int8.self))
    case .int16: bytes.appendJSON(integer: sameType(value, as: Int16.self))
    case .int32: bytes.appendJSON(integer: sameType(value, as: Int32.self))
    case .int64: bytes.appendJSON(integer: sameType(value, as: Int64.self))
    case .int128: bytes.appendJSON(integer: sameType(value, as: Int128.self))
    case .uint: bytes.appendJSON(integer: sameType(value, as: UInt.self))
    case .uint8: bytes.appendJSON(integer: sameType(value, as: UInt8.self))
    case .uint16: bytes.appendJSON(integer: sameType(value, as: UInt16.self))
    case .uint32: bytes.appendJSON(integer: sameType(value, as: UInt32.self))
    case .uint64: bytes.appendJSON(integer: sameType(value, as: UInt64.self))
    case .uint128: bytes.appendJSON(integer: sameType(value, as: UInt128.self))
    case .strings: bytes.appendJSON(sameType(value, as: [String].self))
    case .ints: bytes.appendJSON(sameType(value, as: [Int].self))
    case .doubles: try bytes.appendJSON(sameType(value, as: [Double].self))
    case .doubleArrays: try bytes.appendJSON(sameType(value, as: [[Double]].self))
    }
    return true
  }

  private func write(_ date: Date) throws(JSONWriteError) -> Bool {
    switch options.dateEncodingStrategy {
    case .rfc3339: try bytes.appendJSON(date)
    case .iso8601:
      let whole = date.timeIntervalSinceReferenceDate.rounded(.down)
      try bytes.appendJSON(Date(timeIntervalSinceReferenceDate: whole))
    case .deferredToDate: try bytes.appendJSON(date.timeIntervalSinceReferenceDate)
    case .secondsSince1970: try bytes.appendJSON(date.timeIntervalSince1970)
    case .millisecondsSince1970: try bytes.appendJSON(date.timeIntervalSince1970 * 1000)
    case .custom: return false
    }
    return true
  }

  private func writeNonFinite(_ number: Double) throws(JSONWriteError) {
    guard
      case .convertToString(let positive, let negative, let nan) = options
        .nonConformingFloatEncodingStrategy
    else { throw .notFinite }
    bytes.appendJSON(number.isNaN ? nan : number > 0 ? positive : negative)
  }
}
