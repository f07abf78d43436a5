import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// A question about one collection, in terms of JSON.
///
/// Results come in the order of `sort`, and then of their keys.
package struct DocumentQuery {
  package var condition: Condition = .all([])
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
  package var hidden: Set<UUID> = []
  /// Unsaved documents to answer with. Their keys are all in `hidden`.
  package var unsaved: [UUID: [UInt8]] = [:]

  package init(_ condition: Condition = .all([])) {
    self.condition = condition
  }

  /// Whether its results are simply the stored documents, in key order.
  var isEverything: Bool {
    guard case .all(let parts) = condition else { return false }
    return parts.isEmpty && sort.isEmpty && offset == 0 && limit == nil && after == nil
      && hidden.isEmpty
  }

  /// Where a document stands in this query's order.
  package func position(of document: StoredDocument) -> [UInt8] {
    var evaluator = Evaluator()
    var row = ByteBuffer()
    evaluator.read(document)
    _ = evaluator.appendRow(sortedBy: sort, to: &row)
    return row.view.array
  }
}

/// How large a filter may be, in Swift or in the tool's language.
package enum QueryLimits {
  package static var levels: Int { 64 }
  package static var tests: Int { 1000 }

  package static var error: StoreError {
    StoreError(
      .limitExceeded, "a filter has more than \(tests) tests or \(levels) levels",
      advice: "To match any of many values, use one `in`.")
  }
}

/// A field as a query reads it.
package struct QueryField: Sendable {
  package let field: Field
  /// The values that the asker's type can hold, if it has a type.
  package let expected: KeySet?
  let unexpected: KeySet?
  /// The keys that say nothing of what the asker reads an array's element as.
  let unexpectedElements: KeySet?

  /// The field as it is stored, for an asker that has no type.
  package init(_ field: Field) {
    self.field = field
    (expected, unexpected, unexpectedElements) = (nil, nil, nil)
  }

  /// The field for a model, which reads MongoDB's wrapped values as what they stand for.
  package init(_ field: Field, typedExpecting expected: KeySet?) {
    self.field = field
    self.expected = (expected ?? .all).intersection(KeySet.wrappedValues.complement)
    (unexpected, unexpectedElements) = (self.expected?.complement, .wrappedValues)
  }
}

package struct SortField: Sendable {
  package let field: QueryField
  package let isDescending: Bool

  package init(_ field: QueryField, isDescending: Bool = false) {
    self.field = field
    self.isDescending = isDescending
  }
}

/// A sort met a value outside its field's expected ones, before it gave any result.
package struct UnexpectedValue: Error {
  package init() {}
}
