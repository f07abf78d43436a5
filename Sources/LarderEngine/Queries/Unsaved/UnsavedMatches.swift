import LarderJSON
import LarderPlatform

/// A context's unsaved documents that match a query, in its order, to be merged with the stored ones.
final class UnsavedMatches {
  private let sort: [SortField]
  private let evaluator: Evaluator = Evaluator()
  private var positions: KeyBatch = KeyBatch()
  private var nextPosition: Int = 0
  /// The documents' text, which must stay in one place while results point into it.
  private var texts: ByteBuffer = ByteBuffer()
  private var extents: [DocumentKey: Range<Int>] = [:]
  private var scratch: ByteBuffer = ByteBuffer()

  init(of query: DocumentQuery, in collection: DocumentCollection, reader: DocumentTransaction)
    throws
  {
    sort = query.sort
    try query.unsaved?.offerCandidates(for: query, in: reader) { document in
      evaluator.read(document)
      guard extents[document.key] == nil, !reader.isExpired(document, in: collection),
        try evaluator.matches(query.condition, fallback: query.fallback),
        case let position = try position(of: document),
        query.after?.withView({ position.compare($0) > 0 }) != false
      else { return false }
      positions.append(position)
      extents[document.key] = texts.count..<texts.count + document.json.count
      texts.append(document.json)
      return true
    }
    positions.sort()
  }

  /// With a limit, it may leave out matches that come too late to be results.
  var count: Int { positions.count }

  /// The next one, if it comes before `stored` or that is nil.
  func next(before stored: StoredDocument?) throws -> StoredDocument? {
    guard nextPosition < positions.count else { return nil }
    let own = positions[nextPosition]
    if let stored, try own.compare(position(of: stored)) > 0 { return nil }
    nextPosition += 1
    let key = own.documentKey(at: own.count - 16)
    return extents[key].map {
      StoredDocument(key: key, json: texts.view.slice($0.lowerBound, $0.upperBound), revision: 0)
    }
  }

  private func position(of document: StoredDocument) throws -> ByteView {
    evaluator.read(document)
    scratch.truncate()
    _ = try evaluator.appendPosition(sortedBy: sort, to: &scratch)
    return scratch.view
  }
}
