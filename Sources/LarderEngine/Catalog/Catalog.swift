import LarderJSON

/// Every rule of a store, as data. A whole-store dump carries it.
package struct Catalog: Codable, Equatable, Sendable {
  /// The version of the file format that this code reads and writes.
  package static var currentFormat: Int { 1 }
  package static var longestName: Int { 255 }

  package var format: Int = Catalog.currentFormat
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
  static func decode<Record: Decodable>(_ type: Record.Type, from json: ByteView, of owner: String)
    throws -> Record
  {
    var reader = JSONReader(json)
    if try reader.findMember(ByteView("format")), case let format = try reader.readInt(),
      format != currentFormat
    {
      throw StoreError(
        .unsupportedFormat,
        "\(owner) is in format \(format), and this Larder reads format \(currentFormat); use a newer Larder"
      )
    }
    return try LarderJSONDecoder().decode(type, from: json)
  }

  func validate() throws {
    guard keptChanges ?? 1 >= 1 else {
      throw StoreError(.invalidSchema, "a change log must keep at least one change")
    }
    var names: Set<String> = []
    for collection in collections {
      let name = collection.name
      func invalid(_ message: String, field: FieldPath? = nil) -> StoreError {
        StoreError(.invalidSchema, message, collection: name, field: field?.description)
      }
      guard name.utf8.count <= Self.longestName else {
        throw StoreError(
          .limitExceeded,
          "the collection name \(name.quoted) is longer than \(Self.longestName) bytes")
      }
      guard !name.isEmpty && name != DumpFormat.catalogMember else {
        throw invalid("a collection cannot be named \(name.quoted)")
      }
      guard names.insert(name).inserted else {
        throw invalid("two collections are named \(name.quoted)")
      }
      for fields in [collection.id] + collection.indexes.map(\.fields) {
        guard (1...16).contains(fields.count) && Set(fields).count == fields.count else {
          throw invalid(
            "an id or index of \(name) needs 1 to 16 different fields, not \(fields.label.quoted)")
        }
      }
      guard Set(collection.indexes.map(\.fields)).count == collection.indexes.count,
        Set(collection.links.map(\.field)).count == collection.links.count
      else { throw invalid("\(name) declares an index or a link twice") }
      if let field = collection.expiry?.field {
        guard collection.rule(for: field).kind != .id else {
          throw invalid(
            "\(field.description.quoted) of \(name) holds ids, so it cannot be the expiry",
            field: field)
        }
        try checkSweepCannotBeDenied(of: collection)
      }
      for link in collection.links {
        guard let target = self[link.target] else {
          throw invalid(
            "\(link.field.description.quoted) of \(name) links to \(link.target), which is not a collection",
            field: link.field)
        }
        guard target.id.count == 1 else {
          throw invalid(
            "nothing can link to \(target.name), because its id has several fields",
            field: link.field)
        }
        guard link.onDelete != .nullify || !collection.id.contains(link.field) else {
          throw invalid(
            "\(link.field.description.quoted) is the id of \(name), so it cannot be nullified",
            field: link.field)
        }
      }
    }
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
