/// The `Decoder` for one JSON value.
///
/// A node reads no further than it is asked to, and remembers how far the text is known to be
/// valid. `finish()` validates the rest, so every byte is read once when keys come in order.
final class DecodingNode: Decoder, PooledNode {
  /// How much of an object has been read.
  enum Progress {
    case notBegun
    /// `frontier` is at a value that nobody has finished reading.
    case atValue
    /// `frontier` is just after a member's value.
    case afterValue
    /// `frontier` is just after this node's whole value, of whatever kind.
    case complete
  }

  let source: DecodingSource
  var link: NodeLink<DecodingNode> = NodeLink()
  private(set) var start: Int = 0
  private(set) var depth: Int = 0
  @exclusivity(unchecked) private var step: PathStep = .root

  var progress: Progress = .notBegun
  var frontier: Int = 0
  /// The members before the frontier, while their keys can be compared as bytes.
  @exclusivity(unchecked) var members: MemberTable = MemberTable()
  /// Every member, once keys have to be compared as strings.
  var namedMembers: NamedMembers?
  var convertsKeys: Bool = false
  var elementCount: Int?
  @exclusivity(unchecked) var containers: ContainerCache = ContainerCache()

  init(source: DecodingSource) {
    self.source = source
  }

  @inline(__always)
  func begin(step: consuming PathStep, at reader: JSONReader) {
    self.step = step
    start = reader.offset
    depth = reader.depth
    progress = .notBegun
    frontier = start
    namedMembers = nil
    convertsKeys = source.convertsKeys
    elementCount = nil
  }

  @inline(__always)
  func clear() { members.removeAll() }

  var codingPath: [any CodingKey] {
    sequence(first: self, next: \.link.parent).reversed().flatMap(\.step.codingKeys)
  }

  var userInfo: [CodingUserInfoKey: Any] { source.options.userInfo }

  /// A reader at this node's value.
  var reader: JSONReader { JSONReader(source.input, at: start, depth: depth) }

  /// A reader inside this node's array or object.
  func innerReader(at offset: Int) -> JSONReader {
    JSONReader(source.input, at: offset, depth: depth &+ 1)
  }

  func child(_ step: PathStep, at reader: JSONReader) -> DecodingNode {
    source.node(parent: self, step: step, at: reader)
  }

  func container<Key: CodingKey>(keyedBy type: Key.Type) throws -> KeyedDecodingContainer<Key> {
    guard reader.current == .openBrace else {
      throw decodingError(reader.mismatch(expected: .object), decoding: [String: Any].self)
    }
    guard Nesting.allows(depth) else {
      throw decodingError(reader.failure(.tooDeep), decoding: [String: Any].self)
    }
    guard containers.canLend else { return retainingContainer() }
    return containers.lend(for: type) { lentContainer() }
  }

  // Inlined, these two would look up their metadata on every call of `container(keyedBy:)`.
  @inline(never)
  private func retainingContainer<Key>() -> KeyedDecodingContainer<Key> {
    KeyedDecodingContainer(RetainingDecodingContainer<Key>(owner: self))
  }

  @inline(never)
  private func lentContainer<Key>() -> KeyedDecodingContainer<Key> {
    KeyedDecodingContainer(ObjectDecodingContainer<Key>(reference: .passUnretained(self)))
  }

  func unkeyedContainer() throws -> any UnkeyedDecodingContainer {
    try ArrayDecodingContainer(node: self)
  }

  func singleValueContainer() -> any SingleValueDecodingContainer { self }

  /// Decodes this node's whole value with `body` and moves `reader` past it.
  @inline(__always)
  func run<Value>(passing reader: inout JSONReader, _ body: (DecodingNode) throws -> Value) throws
    -> Value
  {
    containers.open()
    defer { containers.close(owner: self) }
    let value = try body(self)
    reader.offset = try finish()
    return value
  }

  /// Validates whatever was not read, and returns the offset just after the value.
  @inline(__always)
  private func finish() throws -> Int {
    if progress == .afterValue && reader.byte(at: frontier) == .closeBrace {
      complete(at: frontier &+ 1)
    }
    return progress == .complete ? frontier : try readToEnd()
  }

  private func readToEnd() throws -> Int {
    do throws(JSONReadError) {
      if progress == .notBegun {
        var rest = reader
        try rest.skipValue()
        complete(at: rest.offset)
      }
      while progress != .complete { _ = try nextMember() }
      return frontier
    } catch {
      throw decodingError(error, decoding: Any.self)
    }
  }

  func complete(at end: Int) {
    progress = .complete
    frontier = end
  }

  @inline(never)
  func decodingError(
    _ error: any Error, decoding type: Any.Type, at step: PathStep = .root
  ) -> any Error {
    guard let error = error as? JSONReadError else { return error }
    return DecodingError(error, in: source.input, decoding: type, at: codingPath + step.codingKeys)
  }
}

extension DecodingNode: SingleValueDecodingContainer {
  func decodeNil() -> Bool {
    var rest = reader
    guard rest.readNull() else { return false }
    complete(at: rest.offset)
    return true
  }

}
