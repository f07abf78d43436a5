import LarderJSON

/// Something that each document has a value of, or several: what a query selects, groups by or sums.
///
/// A view that a column gives lasts until it is next asked. It serves one run of one query.
package protocol QueryColumn: AnyObject {
  /// The fields of the document that decide its values; nil if it takes the whole document.
  var sourceFields: [Field]? { get }
  /// The order of two values' JSON, where that is not the order of their keys.
  var precedes: ValueOrder? { get }

  /// Visits the key of each value. `spelling` is the value's JSON, if the key does not give that back.
  func forEachKey(of row: QueryRow, _ body: (_ key: ByteView, _ spelling: ByteView?) throws -> Void)
    throws

  /// The value. Where a link leads to many documents, it is an array of theirs.
  func json(of row: QueryRow) throws -> ByteView
}

package typealias ValueOrder = (ByteView, ByteView) throws -> Bool

extension SortField {
  /// Sorts by a column. Of several values, the one that would come first counts.
  package init(
    _ column: any QueryColumn, of collection: DocumentCollection, in reader: DocumentReader,
    isDescending: Bool
  ) {
    let row = QueryRow(in: collection, reader: reader)
    self.init(isDescending: isDescending) { document, position in
      let start = position.count
      try column.forEachKey(of: row.read(document)) { key, _ in
        if position.count > start {
          let order = key.compare(position.view.slice(start, position.count))
          guard isDescending ? order > 0 : order < 0 else { return }
        }
        position.truncate(to: start)
        position.append(key)
      }
      if position.count == start { position.append(ValueKey.Tag.null.rawValue) }
    }
  }
}
