import LarderJSON
import LarderPlatform

/// One collection, as one version of the catalog has it.
package final class DocumentCollection: Sendable {
  package let rules: CollectionRules
  package let name: String
  package let format: StoreFormat
  package let prefix: UInt32
  /// Its place in `Layout.collections`.
  package let position: Int
  package let idFields: [Field]
  package let indexes: [IndexDefinition]
  /// The links whose ids this collection's documents hold.
  package let links: [Link]
  /// The links, in any collection, that lead here.
  package let incomingLinks: [Link]
  package let expires: Bool
  package let hasPartialIndex: Bool
  /// The fields whose defaults a program must write into documents that lack them.
  let generatedFields: [Field]
  let uniqueIndexes: [IndexDefinition]
  let expiryIndex: IndexDefinition?
  /// Whether an expired document can be in the way of a write to it.
  let expiresOrLinksToExpiring: Bool
  /// The fields that have been asked for, and that no index has.
  private let otherFields: Locked<[FieldPath: (plain: Field, folded: Field)]> = Locked([:])

  init(
    _ rules: CollectionRules, format: StoreFormat, prefix: UInt32, position: Int,
    indexes: [IndexDefinition], links: [Link], incomingLinks: [Link], linksToExpiring: Bool
  ) {
    self.rules = rules
    self.format = format
    self.prefix = prefix
    self.position = position
    self.indexes = indexes
    self.links = links
    self.incomingLinks = incomingLinks
    name = rules.name
    idFields = rules.id.map { Field(FieldRule(path: $0, kind: .id), format: format) }
    uniqueIndexes = indexes.filter(\.rule.isUnique)
    expiryIndex = rules.expiry.flatMap { expiry in
      indexes.first { $0.rule.isOrdered(on: expiry.field) }
    }
    hasPartialIndex = indexes.contains { $0.condition != nil }
    expires = rules.expiry != nil
    expiresOrLinksToExpiring = expires || linksToExpiring
    generatedFields = rules.fields.filter { $0.isGenerated == true }.map {
      Field($0, format: format)
    }
  }

  var prefixBytes: [UInt8] { ByteView.with(bytesOf: prefix.bigEndian) { $0.array } }

  /// The field at a path. It is the same object each time, so that its queries keep their plans.
  package func field(_ path: FieldPath, foldingCase: Bool = false) -> Field {
    for index in indexes where index.rule.ignoresCase == foldingCase {
      if let field = index.fields.first(where: { $0.rule.path == path }) { return field }
    }
    let both = otherFields.withLock { fields in
      if let known = fields[path] { return known }
      // Filters that come from outside can name any number of fields.
      if fields.count == 256 { fields = [:] }
      let rule = rules.rule(for: path)
      let both = (
        plain: Field(rule, format: format), folded: Field(rule, format: format, foldsCase: true)
      )
      fields[path] = both
      return both
    }
    return foldingCase ? both.folded : both.plain
  }

  /// The link that holds its ids at this field's path.
  package func link(on field: Field) -> Link? {
    links.first {
      $0.field.firstName.view.equals(field.firstName.view)
        && ($0.field.isPlainMember && field.isPlainMember || $0.field.names == field.names)
    }
  }

  /// A document as a message names it: `Person 7`.
  package func label(_ id: DocumentID) -> String { "\(name) \(id.label)" }
}

/// One index: its rule, how it reads its fields, and where it keeps its entries.
package final class IndexDefinition: Sendable {
  package let rule: IndexRule
  package let fields: [Field]
  /// Every key of the index starts with these four bytes, big-endian.
  package let prefix: UInt32
  /// A stale index is not kept up, and answers nothing until it has been built.
  package let isStale: Bool
  let format: StoreFormat
  /// Nil if every document is in the index.
  let condition: IndexCondition?
  /// Every field that decides a document's entries.
  let decidingFields: [Field]

  private init(rule: IndexRule, at place: CatalogRecord.IndexPrefix, format: StoreFormat) {
    self.rule = rule
    self.format = format
    fields = place.fields.map { Field($0, format: format, foldsCase: rule.ignoresCase) }
    let tested = place.conditionFields?.map { Field($0, format: format) } ?? []
    condition = rule.condition.map { expression in
      IndexCondition(expression) { path in
        tested.first { $0.rule.path == path } ?? Field(FieldRule(path: path), format: format)
      }
    }
    decidingFields = fields + tested
    (prefix, isStale) = (place.prefix, place.isStale == true)
  }

  /// Whether each of these is one of its fields.
  func has(_ wanted: some Sequence<Field>) -> Bool {
    wanted.allSatisfy { fields.contains(where: $0.readsLike) }
  }

  static func all(
    of rules: CollectionRules, at place: CatalogRecord.CollectionPrefixes, format: StoreFormat
  )
    -> [IndexDefinition]
  {
    zip(rules.allIndexes, place.indexes).map { IndexDefinition(rule: $0, at: $1, format: format) }
  }

  package var prefixBytes: [UInt8] { ByteView.with(bytesOf: prefix.bigEndian) { $0.array } }
}

/// A link, with its two collections by position.
package final class Link: Sendable {
  package let rule: LinkRule
  package let holder: Int
  package let target: Int
  let index: IndexDefinition

  init(rule: LinkRule, holder: Int, target: Int, index: IndexDefinition) {
    self.rule = rule
    self.holder = holder
    self.target = target
    self.index = index
    field = index.fields[0]
  }

  package let field: Field
}
