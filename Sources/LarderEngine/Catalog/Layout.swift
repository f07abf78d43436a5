import LarderJSON

/// The catalog as it is stored: the rules, and the key prefix of each collection and index.
struct CatalogRecord: Codable, Equatable {
  /// An index is known by how it reads its fields, so changing that makes it a new index.
  struct IndexPlace: Codable, Equatable {
    let fields: [FieldRule]
    let prefix: UInt32
  }

  struct CollectionPlace: Codable, Equatable {
    var name: String
    let prefix: UInt32
    let indexes: [IndexPlace]
  }

  var format: Int = Catalog.currentFormat
  var rules: Catalog = Catalog()
  var places: [CollectionPlace] = []
  /// Prefixes are never reused.
  var nextPrefix: UInt32 = 1

  /// The record for new rules, keeping the prefix of everything that stays.
  func placing(_ catalog: Catalog) -> CatalogRecord {
    var next = nextPrefix
    func newPrefix() -> UInt32 {
      defer { next += 1 }
      return next
    }
    let places = catalog.collections.map { rules in
      let old = self.places.first { $0.name == rules.name }
      let prefix = old?.prefix ?? newPrefix()
      let indexes = rules.allIndexes.map { index in
        let fields = index.fields.map { rules.rule(for: $0).forReading }
        return old?.indexes.first { $0.fields == fields }
          ?? IndexPlace(fields: fields, prefix: newPrefix())
      }
      return CollectionPlace(name: rules.name, prefix: prefix, indexes: indexes)
    }
    return CatalogRecord(rules: catalog, places: places, nextPrefix: next)
  }
}

/// One version of the catalog, in the form that reads and writes use.
package final class Layout: Sendable {
  let record: CatalogRecord
  /// The stored record's hash, or nil for a store that has none yet.
  let revision: UInt64?
  package let collections: [DocumentCollection]
  private let prefixes: [UInt32]
  let hasChangeLog: Bool

  init(_ record: CatalogRecord, revision: UInt64?) {
    self.record = record
    self.revision = revision
    prefixes = record.places.map(\.prefix)
    hasChangeLog = record.rules.keptChanges != nil
    collections = zip(record.rules.collections, record.places).enumerated().map { position, pair in
      DocumentCollection(pair.0, place: pair.1, position: position, in: record.rules)
    }
  }

  package var catalog: Catalog { record.rules }

  /// Whether nothing has ever been written to the store.
  package var isNew: Bool { revision == nil }

  package func collection(named name: String) -> DocumentCollection? {
    collections.first { $0.name == name }
  }

  func collection(withPrefix prefix: UInt32) -> DocumentCollection? {
    prefixes.firstIndex(of: prefix).map { collections[$0] }
  }
}

package final class DocumentCollection: Sendable {
  package let rules: CollectionRules
  package let name: String
  package let prefix: UInt32
  /// Its place in `Layout.collections`.
  package let position: Int
  package let idFields: [Field]
  package let indexes: [Index]
  /// The links whose ids this collection's documents hold.
  package let links: [Link]
  /// The links, in any collection, that lead here.
  package let incomingLinks: [Link]
  /// The fields whose defaults a program must write into documents that lack them.
  let generatedFields: [Field]
  let uniquePrefixes: [UInt32]
  let expiryIndex: Index?
  package let expires: Bool
  /// Whether an expired document can be in the way of a write to it.
  let meetsExpiry: Bool

  init(
    _ rules: CollectionRules, place: CatalogRecord.CollectionPlace, position: Int,
    in catalog: Catalog
  ) {
    let links = catalog.collections.enumerated().flatMap { holder, other in
      other.links.map { link in
        Link(
          rule: link, holder: holder,
          target: catalog.collections.firstIndex { $0.name == link.target } ?? holder,
          index: other.allIndexes.firstIndex { $0.fields == [link.field] } ?? 0)
      }
    }
    self.rules = rules
    self.position = position
    self.links = links.filter { $0.holder == position }
    incomingLinks = links.filter { $0.target == position }
    name = rules.name
    prefix = place.prefix
    idFields = rules.id.map { Field(FieldRule(path: $0, kind: .id)) }
    indexes = zip(rules.allIndexes, place.indexes).map {
      Index(rule: $0, fields: $1.fields.map(Field.init), prefix: $1.prefix)
    }
    uniquePrefixes = indexes.filter(\.rule.isUnique).map(\.prefix)
    expiryIndex = indexes.first { $0.rule.fields == [rules.expiry?.field] }
    expires = rules.expiry != nil
    meetsExpiry = expires || rules.links.contains { catalog[$0.target]?.expiry != nil }
    generatedFields = rules.fields.filter { $0.isGenerated == true }.map(Field.init)
  }

  package func field(_ path: FieldPath) -> Field { Field(rules.rule(for: path)) }
}

package final class Index: Sendable {
  package let rule: IndexRule
  let fields: [Field]
  let prefix: UInt32

  init(rule: IndexRule, fields: [Field], prefix: UInt32) {
    self.rule = rule
    self.fields = fields
    self.prefix = prefix
  }
}

/// A link, with its collections and its index by position.
package struct Link: Sendable {
  package let rule: LinkRule
  package let holder: Int
  package let target: Int
  let index: Int
}

/// A field rule, ready for reading documents.
package final class Field: Sendable {
  package let rule: FieldRule
  package let kind: FieldKind
  let names: [[UInt8]]

  package init(_ rule: FieldRule) {
    self.rule = rule.forReading
    kind = rule.kind
    names = rule.path.names.map { Array($0.utf8) }
  }

  /// Most fields that differ have other names, which is quick to see.
  func readsLike(_ other: Field) -> Bool {
    self === other || (names == other.names && rule == other.rule)
  }

  /// The path in quotes, for a message.
  package var label: String { rule.path.description.quoted }
}

extension FieldRule {
  /// Only the parts that decide what a document's field reads as.
  fileprivate var forReading: FieldRule {
    var rule = self
    rule.isGenerated = nil
    return rule
  }
}
