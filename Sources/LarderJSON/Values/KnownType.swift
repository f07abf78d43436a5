import LarderPlatform

/// The types that the coders read and write themselves, found by comparing metatypes.
///
/// Deciding first keeps `Optional<Value>` out of generic code, where each use of it is a look-up
/// in the runtime's metadata cache.
enum KnownType {
  case string, int, bool, double, uuid, date, float, decimal, url, data, raw
  case int8, int16, int32, int64, int128, uint, uint8, uint16, uint32, uint64, uint128
  case strings, ints, doubles, doubleArrays

  @inline(__always)
  init?<Value>(_ type: Value.Type) {
    if type == String.self {
      self = .string
    } else if type == Int.self {
      self = .int
    } else if type == Bool.self {
      self = .bool
    } else if type == Double.self {
      self = .double
    } else if _isConcrete(type) && type == UUID.self {
      self = .uuid
    } else if _isConcrete(type) && type == Date.self {
      self = .date
    } else if _isConcrete(type) && type == [String].self {
      self = .strings
    } else if let other = Self.lookUp(type) {
      self = other
    } else {
      return nil
    }
  }

  private static func lookUp(_ type: Any.Type) -> KnownType? {
    var slot = firstSlot(for: type)
    while let entry = table[slot] {
      if entry.type == type { return entry.known }
      slot &+= 1
    }
    return nil
  }

  @inline(__always)
  private static func firstSlot(for type: Any.Type) -> Int {
    Int(
      truncatingIfNeeded: (UInt64(UInt(bitPattern: ObjectIdentifier(type))) &* 0x9E37_79B9_7F4A_7C15)
        &>> 57)
  }

  /// Open addressing over 128 slots, with room for runs that start in the last one.
  private static let table: [(type: Any.Type, known: KnownType)?] = others.reduce(
    into: Array(repeating: nil, count: 129 + others.count)
  ) { table, entry in
    table[table[firstSlot(for: entry.type)...].firstIndex { $0 == nil } ?? 0] = entry
  }

  var isArray: Bool {
    self == .strings || self == .ints || self == .doubles || self == .doubleArrays
  }

  private static let others: [(type: Any.Type, known: KnownType)] = [
    (UUID.self, .uuid), (Date.self, .date), ([String].self, .strings), ([Int].self, .ints),
    ([Double].self, .doubles), ([[Double]].self, .doubleArrays), (RawJSON.self, .raw),
    (Int64.self, .int64), (Int32.self, .int32), (Float.self, .float), (URL.self, .url),
    (Data.self, .data), (Decimal.self, .decimal), (UInt8.self, .uint8), (Int8.self, .int8),
    (Int16.self, .int16), (Int128.self, .int128), (UInt.self, .uint), (UInt16.self, .uint16),
    (UInt32.self, .uint32), (UInt64.self, .uint64), (UInt128.self, .uint128),
  ]
}
