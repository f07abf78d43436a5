import LarderJSON
import LarderPlatform

/// What the links of one snapshot say about its documents.
package struct LinkRules {
  let reader: DocumentReader

  package init(reader: DocumentReader) {
    self.reader = reader
  }

  /// Asks which documents hold an id in a link.
  func holders(in link: Link) -> IndexLookup {
    IndexLookup(
      index: link.index, collection: reader.layout.collections[link.holder], reader: reader)
  }

  /// An expired target counts until it is swept, since the sweep applies the link's rule.
  func targetExists(_ value: ByteView, of link: Link) throws -> Bool {
    try ValueKey.id(value).flatMap {
      try reader.storedDocument(id: $0, in: reader.layout.collections[link.target])
    } != nil
  }

  /// Visits each value in a link that leads to no document, with the key of the document that holds it.
  func forEachDanglingReference(
    in link: Link, _ body: (_ value: ByteView, _ holder: DocumentKey) throws -> Void
  ) throws {
    try holders(in: link).forEachValueOfDocuments { value, key in
      if try !targetExists(value, of: link) { try body(value, key) }
    }
  }

  /// Whether deleting the document would do anything to another.
  package func deleteAffectsOthers(
    of document: StoredDocument, from collection: DocumentCollection
  ) throws -> Bool {
    let fields = FieldReader().read(document.json)
    if collection.links.contains(where: {
      $0.rule.onOwnDelete == .cascade && !fields.value(of: $0.field).linkedIDs.isEmpty
    }) {
      return true
    }
    return try ValueKey.make(collection.id(of: document)).withView { value in
      try collection.incomingLinks.contains { try holders(in: $0).holder(of: value) != nil }
    }
  }

  /// The error for a reference that leads nowhere, or with `isDenied` for the delete that would make it so.
  func broken(_ link: Link, value: ByteView, holder: DocumentKey, isDenied: Bool = false) throws
    -> StoreError
  {
    let (holders, targets) = (
      reader.layout.collections[link.holder], reader.layout.collections[link.target]
    )
    let holderID = try reader.id(at: holder, in: holders)
    let field = link.rule.field.description
    let source = "\(field.quoted) of \(holders.label(holderID))"
    guard let target = ValueKey.id(value) else {
      return StoreError(
        .danglingLink, "\(source) links to \(targets.name), but holds a value that is not an id",
        collection: holders.name, id: holderID, field: field)
    }
    return isDenied
      ? StoreError(
        .deleteDenied, "\(targets.label(target)) cannot be deleted while \(source) refers to it",
        advice: "Delete or change that first.", collection: holders.name, id: holderID, field: field
      )
      : StoreError(
        .danglingLink, "\(source) refers to \(targets.label(target)), which does not exist",
        advice: "Insert it in the same write, or clear the reference.", collection: holders.name,
        id: holderID, field: field)
  }
}
