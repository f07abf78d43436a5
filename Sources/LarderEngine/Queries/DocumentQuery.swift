import LarderJSON
import LarderPlatform

/// A question about one collection, in terms of JSON.
///
/// Results come in the order of `sort`, and then of their keys.
package struct DocumentQuery {
  package var condition: Condition
  package var sort: [SortField] = []
  package var offset: Int = 0
  package var limit: Int?
  /// Only results after this `position(of:)`.
  package var after: [UInt8]?
  /// Whether any order will do, as for counting.
  package var ignoresOrder: Bool = false
  /// Whether each result is checked against its document, because it may be deleted or changed.
  /// Every query in a write is.
  package var distrustsIndexes: Bool = false
  /// Decides for a document whose field is not of the expected type, in place of `condition`.
  package var fallback: ((StoredDocument) throws -> Bool)?
  /// Stored documents to leave out, because they have unsaved changes or are deleted.
  package var hidden: HiddenKeys = HiddenKeys()
  /// Unsaved documents to answer with, if there are any. Their keys are all in `hidden`.
  package var unsaved: UnsavedDocuments?

  package init(_ condition: Condition = .all([])) {
    self.condition = condition
  }

  /// Whether its results are simply the stored documents, in key order.
  var isEverything: Bool {
    guard case .all(let parts) = condition else { return false }
    return parts.isEmpty && sort.isEmpty && offset == 0 && limit == nil && after == nil
      && hidden.isEmpty
  }

  /// Whether it asks only for the stored documents that pass one test, in key order.
  var isOneTest: Bool {
    guard case .test = condition else { return false }
    return sort.isEmpty && offset == 0 && limit ?? 1 > 0 && after == nil && hidden.isEmpty
      && !distrustsIndexes
  }

  /// Whether a test or a step of the sort is of this member of a document. What a closure or a join reads does not count.
  package func names(member name: String) -> Bool {
    func isMember(_ field: QueryField?) -> Bool { field?.field.rule.path.names.first == name }
    func isTested(by condition: Condition) -> Bool {
      switch condition {
      case .all(let parts), .any(let parts): parts.contains(where: isTested)
      case .not(let inner): isTested(by: inner)
      case .test(let field, _): isMember(field)
      case .subquery, .document: false
      }
    }
    return isTested(by: condition) || sort.contains { isMember($0.field) }
  }

  /// How many results must be found to fill the offset and the limit; nil for all.
  var wantedCount: Int? { Self.wantedCount(limit: limit, offset: offset) }

  package static func wantedCount(limit: Int?, offset: Int) -> Int? {
    limit.map { $0.addingReportingOverflow(offset) }.flatMap { $0.overflow ? nil : $0.partialValue }
  }

  package static func check(limit: Int?, offset: Int) throws {
    guard limit ?? 0 < 0 || offset < 0 else { return }
    for case (let name, let value?) in [("limit", limit), ("offset", offset)] where value < 0 {
      throw StoreError(
        .invalidQuery, "a query's \(name) cannot be negative, and this one is \(value)")
    }
  }

  /// Where a document stands in this query's order.
  package func position(of document: StoredDocument) throws -> [UInt8] {
    let evaluator = Evaluator()
    var row = ByteBuffer()
    evaluator.read(document)
    _ = try evaluator.appendPosition(sortedBy: sort, to: &row)
    return row.view.array
  }
}
