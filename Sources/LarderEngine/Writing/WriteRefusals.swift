// Why a collection does not take a document.
extension DocumentCollection {
  func tooLarge(_ id: DocumentID) -> StoreError {
    StoreError(.limitExceeded, "\(label(id)) is larger than 256 MiB", collection: name, id: id)
  }

  package func cannotUpdate(_ id: DocumentID) -> StoreError {
    StoreError(
      .notFound, "\(label(id)) cannot be updated, because it does not exist",
      advice: "Use insert or upsert.",
      collection: name, id: id)
  }

  package func idChanged(_ id: DocumentID) -> StoreError {
    StoreError(
      .invalidID, "an update cannot change or remove the id of \(label(id))",
      advice: "Insert a new document and delete this one.", collection: name, id: id,
      field: rules.id.label)
  }

  func alreadyHas(_ id: DocumentID) -> StoreError {
    StoreError(
      .alreadyExists, "\(label(id)) already exists", advice: "Use update or upsert to replace it.",
      collection: name, id: id, field: rules.id.label)
  }

  func sharesKey(_ id: DocumentID, with other: StoredDocument) -> StoreError {
    StoreError(
      .invalidID, "\(label(id)) would have the same key as \(label(self.id(of: other)))",
      advice: "Give one of them another id.", collection: name, id: id)
  }
}
