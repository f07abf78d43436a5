/// A JSON array's elements in order. A failed `decode` leaves it at the same element.
///
/// Three words, so that an existential holds it without allocating.
struct ArrayDecodingContainer: UnkeyedDecodingContainer {
  private let node: DecodingNode
  /// Where the next element starts; negative after the last.
  private var elementStart: Int = -1
  private(set) var currentIndex: Int = 0

  init(node: DecodingNode) throws {
    self.node = node
    var reader = node.reader
    do throws(JSONReadError) {
      guard Nesting.allows(reader.depth) || reader.kind != .array else {
        throw reader.failure(.tooDeep)
      }
      if try reader.beginArray() {
        elementStart = reader.offset
      } else {
        node.complete(at: reader.offset)
      }
    } catch {
      throw node.decodingError(error, decoding: [Any].self)
    }
  }

  var codingPath: [any CodingKey] { node.codingPath }
  var isAtEnd: Bool { elementStart < 0 }

  var count: Int? {
    if node.elementCount == nil {
      var rest = self
      while !rest.isAtEnd {
        guard (try? rest.superDecoder()) != nil else { return nil }
      }
      node.elementCount = rest.currentIndex
    }
    return node.elementCount
  }

  mutating func decodeNil() throws -> Bool {
    var reader = try elementReader(decoding: Never?.self)
    guard reader.readNull() else { return false }
    try advance(from: reader)
    return true
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  mutating func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
    var reader = try elementReader(decoding: type)
    let index = currentIndex
    let value = try node.decodeChild(type, from: &reader) { .index(index) }
    try advance(from: reader)
    return value
  }

  mutating func nestedContainer<NestedKey: CodingKey>(
    keyedBy type: NestedKey.Type
  ) throws -> KeyedDecodingContainer<NestedKey> {
    try takeElement(as: [String: Any].self) { try $0.container(keyedBy: type) }
  }

  mutating func nestedUnkeyedContainer() throws -> any UnkeyedDecodingContainer {
    try takeElement(as: [Any].self) { try $0.unkeyedContainer() }
  }

  mutating func superDecoder() throws -> any Decoder {
    try takeElement(as: (any Decoder).self) { $0 }
  }

  /// Passes an element whose contents the caller reads later.
  private mutating func takeElement<Result>(
    as type: Any.Type, _ open: (DecodingNode) throws -> Result
  ) throws -> Result {
    var reader = try elementReader(decoding: type)
    let result = try open(node.child(.index(currentIndex), at: reader))
    do {
      try reader.skipValue()
    } catch {
      throw node.decodingError(error, decoding: type)
    }
    try advance(from: reader)
    return result
  }

  private func elementReader(decoding type: Any.Type) throws -> JSONReader {
    guard !isAtEnd else {
      let path = codingPath + [PathKey(intValue: currentIndex)]
      throw DecodingError.valueNotFound(
        type, .init(codingPath: path, debugDescription: "the array has no more elements"))
    }
    return node.innerReader(at: elementStart)
  }

  private mutating func advance(from reader: JSONReader) throws {
    var reader = reader
    do {
      if try reader.nextElement() {
        elementStart = reader.offset
      } else {
        elementStart = -1
        node.complete(at: reader.offset)
      }
      currentIndex &+= 1
    } catch {
      // Ending here stops a caller that swallows errors from looping; `finish()` throws it again.
      elementStart = -1
      throw node.decodingError(error, decoding: [Any].self)
    }
  }
}
