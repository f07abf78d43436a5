/// For macro expansions only: where generated code writes its fields.
///
/// That is a document's bytes or, for `Codable`, any encoder's container.
public struct _Writer: ~Copyable {
  /// The state for writing through `Codable`.
  @usableFromInline
  final class Keyed {
    var container: KeyedEncodingContainer<PathKey>
    /// Nil for a property that is left out.
    let names: [String?]

    init(_ container: KeyedEncodingContainer<PathKey>, names: [String?]) {
      self.container = container
      self.names = names
    }

    @usableFromInline
    func encode(_ value: some Encodable, at position: Int) throws {
      guard let name = names[position] else { return }
      try container.encode(value, forKey: PathKey(stringValue: name))
    }
  }

  /// Whether a long list of related models is written. One that is `unwanted` changes this to `leftOut`.
  enum LongLists { case wanted, unwanted, leftOut }

  @usableFromInline var bytes: ByteBuffer = ByteBuffer()
  @usableFromInline let keyed: Keyed?
  @usableFromInline var depth: Int = 0
  /// Whether to note where each top-level value is, so that indexes need not look for it.
  @usableFromInline var listsMembers: Bool = false
  var members: [FieldReader.Member] = []
  /// Working space for checking what was written.
  lazy var fields: FieldReader = FieldReader()
  /// A `@Model` class that has been written whole, inside a `Codable` value.
  var copiedModel: Any.Type?
  /// Those of the model's type, where its store has decided them.
  var inverseSides: [Bool]?
  var longLists: LongLists = .wanted

  init() {
    keyed = nil
  }

  init(_ container: KeyedEncodingContainer<PathKey>, names: [String?]) {
    keyed = Keyed(container, names: names)
  }

  mutating func reset() {
    bytes.truncate()
    (depth, copiedModel) = (0, nil)
    if listsMembers { members.removeAll(keepingCapacity: true) }
  }

  @inlinable @inline(__always)
  mutating func beginObject() throws { try begin(.openBrace) }

  @inlinable @inline(__always)
  mutating func endObject() { end(.closeBrace) }

  @inlinable @inline(__always)
  mutating func begin(_ bracket: UInt8) throws {
    guard Nesting.allows(depth) else { throw Self.tooDeep }
    depth &+= 1
    bytes.append(bracket)
  }

  /// Every member and element is written with a comma after it, and this takes back the last.
  @inlinable @inline(__always)
  mutating func end(_ bracket: UInt8) {
    depth &-= 1
    if bytes[bytes.count &- 1] == .comma { bytes.truncate(to: bytes.count &- 1) }
    bytes.append(bracket)
  }

  /// Writes a member, whose `key` is its name in quotes and a colon.
  @inlinable @inline(__always)
  mutating func member(_ key: StaticString, value: (inout _Writer) throws -> Void) rethrows {
    let start = bytes.count
    bytes.append(literal: key)
    try value(&self)
    if listsMembers && depth == 1 { list(from: start, keyLength: key.utf8CodeUnitCount) }
    bytes.append(.comma)
  }

  @usableFromInline
  mutating func list(from start: Int, keyLength: Int) {
    members.append(
      .init(nameStart: start &+ 1, nameEnd: start &+ keyLength &- 2, valueEnd: bytes.count))
  }

  /// Writes a value through `Codable`.
  @usableFromInline
  mutating func encode(_ value: some Encodable) throws {
    if let noted = try LarderJSONEncoder.storage.encode(value, into: &bytes, depth: depth) {
      copiedModel = noted
    }
  }

  @usableFromInline static var tooDeep: any Error { JSONWriteError.tooDeep }

  /// The error with its whole coding path, which the unfinished text gives.
  func encodingError(for error: any Error) -> any Error {
    let path = JSONReader.path(to: bytes.count, in: bytes.view)
    if let error = error as? JSONWriteError {
      return EncodingError.invalidValue(
        error, .init(codingPath: path, debugDescription: error.message))
    }
    guard case EncodingError.invalidValue(let value, let context) = error else { return error }
    return EncodingError.invalidValue(
      value,
      .init(codingPath: path + context.codingPath, debugDescription: context.debugDescription))
  }
}
