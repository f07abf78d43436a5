import LarderJSON

/// A field as a query reads it.
package struct QueryField: Sendable {
  /// What an asker that has a type takes a field's keys to mean.
  final class Expectation: Sendable {
    /// The keys that a value of the type can have. Any other says nothing of what the asker will read.
    let keys: KeySet
    let unexpectedKeys: KeySet
    /// The types of value of which every key is expected.
    private let wholeTags: ValueKey.Tags
    /// The same for the elements of an array.
    let unexpectedElementKeys: KeySet?

    /// Whether a model can read an unexpected value, and so sort it elsewhere than an index does.
    let mayMislead: Bool

    init(keys: KeySet, unexpectedElementKeys: KeySet?, mayMislead: Bool) {
      self.mayMislead = mayMislead
      wholeTags = keys.tags.subtracting(keys.complement.tags)
      (self.keys, unexpectedKeys, self.unexpectedElementKeys) = (
        keys, keys.complement, unexpectedElementKeys
      )
    }

    @inline(__always)
    func allows(_ key: ByteView) -> Bool { wholeTags.contains(tagOf: key) || keys.contains(key) }
  }

  package let field: Field
  let expectation: Expectation?

  /// The field as it is stored, for an asker that has no type.
  package init(_ field: Field) {
    (self.field, expectation) = (field, nil)
  }

  /// The field for a model, whose property can have these keys; nil if that is not known.
  package init(_ field: Field, typedExpecting keys: KeySet?, readsNullAsValue: Bool = false) {
    // A model reads MongoDB's wrapped values, and dates in rare spellings, which format 1 keys as they are written.
    var misleading = KeySet.wrappedValues
    if case .date = field.encoding.kind { misleading = KeySet(from: .string, through: .object) }
    self.field = field
    expectation = Expectation(
      keys: (keys ?? .all).intersection(KeySet.wrappedValues.complement),
      unexpectedElementKeys: misleading,
      mayMislead: readsNullAsValue || field.encoding.format == .one)
  }

  package var expectedKeys: KeySet? { expectation?.keys }

  /// Whether an index's column orders the values that the asker expects as this field does.
  func sortsLike(_ column: Field) -> Bool {
    field.readsLike(column) || (column.folds(field) && expectedKeys?.hasStrings == false)
  }
}

/// One step of a sort.
package struct SortField {
  /// Appends the key that a document sorts by.
  typealias Computation = (StoredDocument, inout ByteBuffer) throws -> Void

  /// Nil for a computed value, whose order no index gives.
  package let field: QueryField?
  let compute: Computation?
  package let isDescending: Bool

  package init(_ field: QueryField, isDescending: Bool = false) {
    (self.field, compute, self.isDescending) = (field, nil, isDescending)
  }

  init(isDescending: Bool, computing compute: @escaping Computation) {
    (field, self.compute, self.isDescending) = (nil, compute, isDescending)
  }
}

/// A test or a sort met a value that is not one of its field's expected ones.
package struct UnexpectedValue: Error {
  package init() {}
}
