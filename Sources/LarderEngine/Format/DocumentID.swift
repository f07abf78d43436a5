import LarderJSON
import LarderPlatform

/// A document's id, with every spelling of one id made the same.
package enum DocumentID: Hashable, Sendable {
  case uuid(DocumentKey)
  /// Within `integerRange`.
  case integer(Int128)
  case string(String)
  case composite([DocumentID])

  /// What 64 bits hold, signed or unsigned.
  static var integerRange: ClosedRange<Int128> { Int128(Int64.min)...Int128(UInt64.max) }

  private static let namespace: DocumentKey = DocumentKey(
    high: 0x4C61_7264_6572_4000, low: 0x8000_0000_0000_0001)

  /// The id that a string stands for: a UUID, an integer in its one canonical spelling, or itself.
  package init(text: ByteView) {
    let digits = text.first == .minus ? text.slice(1, text.count) : text
    if let uuid = DocumentKey(text: text) {
      self = .uuid(uuid)
    } else if digits.count <= 20, digits.allSatisfy(\.isDigit),
      digits.first != .digitZero || text.count == 1,
      let integer = Int128(text.string), Self.integerRange.contains(integer)
    {
      self = .integer(integer)
    } else {
      self = .string(text.string)
    }
  }

  package init(_ text: String) {
    self = text.withView(DocumentID.init(text:))
  }

  /// Nil for a JSON value that cannot be an id.
  package init?(json: ByteView) {
    var reader = JSONReader(json)
    if let integer = json.smallPositiveInteger {
      self = .integer(Int128(integer))
    } else if reader.kind == .string, let token = try? reader.readStringToken() {
      self = token.withBytes(DocumentID.init(text:))
    } else if reader.kind == .number, let number = try? reader.readNumber() {
      if let small = number.integer(Int64.self) {
        self = .integer(Int128(small))
      } else if let large = number.integer(UInt64.self) {
        self = .integer(Int128(large))
      } else {
        return nil
      }
    } else if var inner = try? reader.readWrapper("$oid"), let text = try? inner.readString() {
      self.init(text)
    } else if let number = try? reader.readNumberLong() {
      self = .integer(Int128(number))
    } else {
      return nil
    }
  }

  /// Also takes an array, as the parts of an id of several fields.
  package init?(jsonOrParts json: ByteView) {
    guard json.first == .openBracket else {
      self.init(json: json)
      return
    }
    var parts: [DocumentID?] = []
    try? json.forEachElement { element in
      parts.append(DocumentID(json: element))
      return true
    }
    guard !parts.contains(nil) else { return nil }
    self = .composite(parts.compactMap { $0 })
  }

  /// Where the document is kept within its collection.
  package var key: DocumentKey {
    switch self {
    case .uuid(let uuid): return uuid
    case .integer(let integer):
      let offset = UInt128(integer - Self.integerRange.lowerBound)
      return DocumentKey(
        high: UInt64(offset >> 62), low: UInt64(truncatingIfNeeded: offset), version: 8)
    case .string(let text):
      return text.withView {
        $0.withNormalForm { DocumentKey(namespace: Self.namespace, name: $0) }
      }
    case .composite(let parts):
      var name = ByteBuffer()
      for part in parts {
        part.text.withView {
          $0.withNormalForm { text in
            name.append(bytesOf: UInt32(text.count).bigEndian)
            name.append(text)
          }
        }
      }
      return DocumentKey(namespace: Self.namespace, name: name.view)
    }
  }

  /// The `Int` whose key this is, if it is laid out as an integer's.
  package static func integer(withKey key: DocumentKey) -> Int? {
    let (high, low) = (key.high, key.low)
    guard high & ~7 == 0x8000 else { return nil }
    return Int(
      exactly: (Int128(high & 7) << 62 | Int128(low & ~(3 << 62))) + integerRange.lowerBound)
  }

  /// Whether another id could have the same key. A UUID of most versions is only ever its own.
  package var mayShareKey: Bool {
    guard case .uuid(let uuid) = self else { return true }
    return uuid.version == 5 || uuid.version == 8
  }

  package var text: String {
    switch self {
    case .uuid(let uuid): uuid.uuidString
    case .integer(let integer): String(integer)
    case .string(let text): text
    case .composite(let parts): parts.map(\.text).joined(separator: ",")
    }
  }

  /// The id as a message shows it.
  package var label: String {
    if case .string(let text) = self { text.quoted } else { text.abridged }
  }
}

extension ByteView {
  /// Lends valid UTF-8 in Normalization Form C, whose byte order is the order of Swift's strings.
  func withNormalForm<Result>(_ body: (ByteView) -> Result) -> Result {
    // Everything below U+0300 is in that form already.
    guard contains(where: { $0 >= 0xCC }) else { return body(self) }
    var normal: [UInt8] = []
    normal.reserveCapacity(count)
    string._withNFCCodeUnits { normal.append($0) }
    return normal.withView(body)
  }
}

extension StoreError {
  /// An error about one document.
  package init(
    _ code: Code, _ message: String, advice: String? = nil, collection: String?, id: DocumentID?,
    field: String? = nil, underlying: (any Error)? = nil
  ) {
    self.init(
      code, message, advice: advice, collection: collection, idText: id?.text, field: field,
      underlying: underlying)
  }
}
