import LarderPlatform

/// Reads the JSON that one column gives as the Swift value that a query asks for.
final class ValueDecoder {
  /// What the value is. Most are never named, so the words are made only for a message.
  enum Subject {
    case property(AnyKeyPath)
    case named(String)
  }

  private let subject: Subject
  /// How a date that is a bare number is read.
  var epoch: DateEpoch?
  /// Set if the JSON is the id of one of these models, or an array of ids.
  var objectType: ModelType?
  var isSum: Bool = false
  private let filter: FilterTranslation
  /// Made for the first value, since finding a type's conformances is slow.
  private var general: (type: Any.Type, read: (inout _Reader) throws -> Any)?

  /// `filter` is for the model that has the value.
  init(of subject: Subject, for filter: FilterTranslation) {
    self.subject = subject
    self.filter = filter
  }

  var label: String {
    switch subject {
    case .property(let keyPath): filter.type.label(of: keyPath)
    case .named(let name): name
    }
  }

  /// `row` is the result that the value is for, if it is for one.
  @inline(__always)
  func value<Value>(_ json: ByteView, of row: QueryRow? = nil) throws -> Value {
    var reader = JSONReader(json)
    if Value.self == String.self, let text = try? reader.readString() { return sameType(text) }
    if Value.self == Int.self, let integer = try? reader.readInt() { return sameType(integer) }
    guard let value = try anyValue(json, as: Value.self, of: row) as? Value else {
      throw StoreError(
        .decodingFailed, "\(label) is \(json.string.abridged), which is not a \(Value.self)",
        collection: filter.type.name)
    }
    return value
  }

  func anyValue(_ json: ByteView, as type: Any.Type, of row: QueryRow? = nil) throws -> Any {
    if general?.type != type { general = (type, try reading(type)) }
    var reader = _Reader(json)
    (reader.format, reader.epoch) = (filter.collection.format, epoch)
    do {
      return try general?.read(&reader) as Any
    } catch let error where !(error is StoreError) {
      guard !isSum else {
        throw StoreError(
          .limitExceeded, "the sum of \(label) does not fit in \(type)",
          collection: filter.type.name)
      }
      let owner =
        try row.map { " of \($0.collection.label($0.collection.id(of: try $0.document())))" } ?? ""
      throw StoreError(
        .decodingFailed,
        "\(label)\(owner) is \(json.string.abridged), which cannot be read as \(type)",
        advice: "Change the model, or the documents in a migration, so that they agree.",
        collection: filter.type.name, underlying: error)
    }
  }

  private func reading(_ type: Any.Type) throws -> (inout _Reader) throws -> Any {
    if let optional = type as? any AnyOptional.Type {
      let readWrapped = try reading(optional.wrappedType)
      return { try $0.readNull() ? optional.absent : readWrapped(&$0) }
    }
    if let objectType {
      return { [scope = filter.scope] reader in
        let objects = try reader.json.input.linkedIDs.compactMap {
          try scope.object($0, of: objectType)
        }
        return reader.json.kind == .array ? objects : objects.first as Any
      }
    }
    if let direct = type as? any _DirectValue.Type { return { try direct._read(from: &$0) } }
    guard let decodable = type as? any Decodable.Type else {
      throw StoreError(
        .invalidQuery, "\(label) is a \(type), which is not Codable", collection: filter.type.name)
    }
    return { try $0.decode(decodable) }
  }
}
