import LarderPlatform

/// Some of a query's results, and where the rest begin.
public struct Page<M: Model> {
  /// The results, in the query's order.
  public let items: [M]
  /// The token for the next page, which is safe in a URL; nil if this page is the last.
  ///
  /// It holds the last result's sort values, and is not encrypted.
  public let next: String?
}

extension Page: Sendable where M: Sendable {}

extension TypedQuery {
  func page(size: Int, after token: String?) throws -> Page<M> {
    let (items, next) = try page(size: size, after: token, model(for:))
    try prefetch(items)
    return Page(items: items, next: next)
  }

  func page<Item>(size: Int, after token: String?, _ makeItem: (StoredDocument) throws -> Item)
    throws
    -> (items: [Item], next: String?)
  {
    guard size > 0 && size < .max && query.limit == nil && query.offset == 0 else {
      throw StoreError(
        .invalidQuery, "a page needs a size of at least 1, and a query with no limit or offset",
        collection: type.name)
    }
    // Taken now, because a sort that moves to Swift leaves the engine's query without one.
    let engineQuery = stored
    let engineStart = token.flatMap { open($0, sortedInEngine: true) }
    if let page = try inEngine({ try pageInEngine(size: size, after: token, makeItem) }) {
      return page
    }
    let (rows, next) = try pageInSwift(size: size, after: engineStart == nil ? token : nil) {
      document in
      // The engine had met no unexpected value up to its token, so its order holds that far.
      try engineStart?.lexicographicallyPrecedes(engineQuery.position(of: document)) ?? true
    }
    return (try rows.compactMap { try withDocument(at: $0.key, makeItem) }, next)
  }

  private func pageInEngine<Item>(
    size: Int, after token: String?, _ makeItem: (StoredDocument) throws -> Item
  ) throws -> (items: [Item], next: String?) {
    var window = stored
    // A token from a sort that had to be done in Swift sends this page there too.
    if let token, open(token, sortedInEngine: false) != nil { throw UnexpectedValue() }
    window.after = try token.map { try open($0, sortedInEngine: true) ?? invalidToken() }
    window.limit = size + 1
    var items: [Item] = []
    var (position, hasMore) = ([UInt8](), false)
    try scope.transaction.forEach(window, in: collection) { document in
      hasMore = items.count == size
      guard !hasMore else { return false }
      items.append(try makeItem(document))
      if items.count == size { position = try window.position(of: document) }
      return true
    }
    return (items, hasMore ? seal(position, sortedInEngine: true) : nil)
  }

  /// The position is a JSON array of the last result's key and sort values.
  private func pageInSwift(
    size: Int, after token: String?, among isIncluded: (StoredDocument) throws -> Bool
  ) throws -> (rows: ArraySlice<SwiftSort<M>.Row>, next: String?) {
    let types = try query.sort.map { step in
      guard let codable = step.valueType as? any Codable.Type else {
        throw StoreError(
          .invalidQuery, "paging by a \(step.valueType) needs that type to be Codable",
          collection: type.name)
      }
      return codable
    }
    var start: (values: [Any], key: DocumentKey)?
    if let token {
      let decoder = LarderJSONDecoder.storage
      guard let position = open(token, sortedInEngine: false),
        let parts = try? decoder.decode([RawJSON].self, from: position),
        parts.count == types.count + 1,
        let key = try? decoder.decode(UUID.self, from: parts[0].bytes),
        let values = try? zip(types, parts.dropFirst()).map({ try $0.stored(in: $1) })
      else { return try invalidToken() }
      start = (values, DocumentKey(key))
    }
    let rows = try SwiftSort(run: self).first(size + 1, after: start, among: isIncluded)
    let items = rows.prefix(size)
    guard rows.count > size, let last = items.last else {
      return (items, nil)
    }
    let parts = try ([last.key.uuid] + last.values).compactMap { $0 as? any Encodable }.map {
      RawJSON(compact: Array(try LarderJSONEncoder.storage.encode($0)))
    }
    return (items, seal(Array(try LarderJSONEncoder.storage.encode(parts)), sortedInEngine: false))
  }

  /// A token is its position and a check that ties it to this collection and order, in base64url.
  private func seal(_ position: [UInt8], sortedInEngine: Bool) -> String {
    let text = Data(position + check(position, sortedInEngine: sortedInEngine))
      .base64EncodedString()
    return String(text.compactMap { $0 == "=" ? nil : $0 == "+" ? "-" : $0 == "/" ? "_" : $0 })
  }

  private func open(_ token: String, sortedInEngine: Bool) -> [UInt8]? {
    let text =
      String(token.map { $0 == "-" ? "+" : $0 == "_" ? "/" : $0 })
      + String(repeating: "=", count: (4 - token.count % 4) % 4)
    guard let bytes = Data(base64Encoded: text) else { return nil }
    let position = Array(bytes.dropLast(4))
    return bytes.suffix(4).elementsEqual(check(position, sortedInEngine: sortedInEngine))
      ? position : nil
  }

  private func check(_ position: [UInt8], sortedInEngine: Bool) -> [UInt8] {
    let order = query.sort.map { step in
      let name = step.keyPath.flatMap(type.field)?.field.label ?? "\(step.valueType)"
      return "\(name) \(step.direction)" + (step.ignoresCase ? " ignoring case" : "")
    }
    // A date that is stored as a number has another key in a later format, and so has a decimal.
    let dependsOnFormat =
      sortedInEngine && collection.format > .one
      && query.sort.contains {
        ![.plain, .id].contains($0.keyPath.flatMap(type.field)?.rule.kind ?? .plain)
      }
    let format = dependsOnFormat ? " \(collection.format.rawValue)" : ""
    let hash = (position + "\(type.name) \(order) \(sortedInEngine)\(format)".utf8).withView {
      XXHash64.hash($0)
    }
    return (0..<4).map { UInt8(truncatingIfNeeded: hash >> (8 * $0)) }
  }

  private func invalidToken<Result>() throws -> Result {
    throw StoreError(
      .invalidQuery, "the page token is damaged, or belongs to another query",
      advice: "Start again from the first page.",
      collection: type.name)
  }
}

extension Decodable {
  fileprivate static func stored(in json: RawJSON) throws -> Any {
    try LarderJSONDecoder.storage.decode(Self.self, from: json.bytes)
  }
}
