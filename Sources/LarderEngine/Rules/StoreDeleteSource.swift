import LarderJSON
import LarderPlatform

/// A store's own documents, for its delete rules to run over.
package struct StoreDeleteSource: DeleteSource {
  private let reader: DocumentReader
  private let policy: WritePolicy
  private let fields: FieldReader = FieldReader()

  package init(reader: DocumentReader, policy: WritePolicy) {
    self.reader = reader
    self.policy = policy
  }

  package func id(of address: DocumentAddress) throws -> DocumentID? {
    try document(at: address).map {
      try reader.layout.collections[address.collection].id(of: fields.read($0.json))
    }
  }

  package func targets(of address: DocumentAddress, in link: Link) throws -> [DocumentID] {
    try document(at: address).map { fields.read($0.json).value(of: link.field).linkedIDs } ?? []
  }

  package func forEachHolder(
    of id: DocumentID, in link: Link, isSettled: (DocumentKey) -> Bool,
    _ body: (DocumentKey) throws -> Bool
  ) throws {
    try ValueKey.make(id).withView {
      try LinkRules(reader: reader).holders(in: link).forEachHolder(
        of: $0, trusting: isSettled, body)
    }
  }

  package func isExpired(_ address: DocumentAddress) throws -> Bool {
    try policy.seesExpiry
      && document(at: address).map {
        reader.isExpired($0, in: reader.layout.collections[address.collection])
      } == true
  }

  private func document(at address: DocumentAddress) throws -> StoredDocument? {
    try reader.document(at: address.key, in: reader.layout.collections[address.collection])
  }
}
