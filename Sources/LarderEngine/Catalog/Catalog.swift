import LarderJSON

/// Every rule of a store, as data. A whole-store dump carries it.
package struct Catalog: Codable, Equatable, Sendable {
  package static var longestName: Int { 255 }

  package var format: StoreFormat = .newest
  /// What a program must have to use the store; nil in format 1.
  package var features: [Feature]? = []
  package var collections: [CollectionRules] = []
  /// The names of the seeds that have been loaded.
  package var seeds: [String] = []
  /// The names of the migrations that have been applied, in order.
  package var migrations: [String] = []
  /// How many changes the log keeps; nil if there is no log.
  package var keptChanges: Int?

  package init() {}

  package subscript(name: String) -> CollectionRules? {
    get { collections.first { $0.name == name } }
    set { collections.replace(where: { $0.name == name }, with: newValue) }
  }

  /// The error for a name that is no collection's, which suggests the nearest one.
  package func noCollection(named name: String) -> StoreError {
    StoreError(
      .notFound,
      "there is no collection \(name.quoted)\(name.suggestion(from: collections.map(\.name)))",
      collection: name)
  }

  /// Reads a catalog, or a record that holds one under `format`, refusing a newer format by name.
  package static func decode<Record: Decodable>(
    _ type: Record.Type, from json: ByteView, of owner: String
  )
    throws -> Record
  {
    var reader = JSONReader(json)
    if try reader.findMember(ByteView("format")), case let format = try reader.readInt(),
      StoreFormat(rawValue: format) == nil
    {
      throw StoreError(
        .unsupportedFormat,
        "\(owner) is in format \(format), and this Larder reads formats up to \(StoreFormat.newest.rawValue); use a newer Larder"
      )
    }
    return try LarderJSONDecoder().decode(type, from: json)
  }

  /// The same rules in another format. Only a store with no collections can go back to format 1.
  package func converted(to format: StoreFormat) -> Catalog {
    var converted = self
    (converted.format, converted.features) = (format, format == .one ? nil : features ?? [])
    return converted
  }
}

extension Array {
  /// Replaces or removes the first element that matches, or appends if none does.
  package mutating func replace(where matches: (Element) -> Bool, with element: Element?) {
    let position = firstIndex(where: matches)
    replaceSubrange(
      position.map { $0..<$0 + 1 } ?? endIndex..<endIndex, with: element.map { [$0] } ?? [])
  }
}
