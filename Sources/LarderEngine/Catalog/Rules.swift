import LarderJSON

/// What a field's values mean beyond their JSON type, which decides how they compare.
package enum FieldKind: Hashable, Sendable {
  case plain
  /// Equal by key: `7` and `"7"`, or a UUID in either letter case.
  case id
  /// An instant. With an epoch, so is a bare number.
  case date(DateEpoch?)
}

/// What happens to the documents on one side of a link when one on the other side is deleted.
@nonexhaustive
public enum DeleteRule: String, CaseIterable, Codable, Sendable {
  /// The delete is refused while any related document remains.
  case deny
  /// The related documents stay, and lose their reference.
  case nullify
  /// The related documents are deleted too.
  case cascade
}

/// How one field is read.
package struct FieldRule: Codable, Hashable, Sendable {
  package var path: FieldPath
  package var kind: FieldKind = .plain
  /// What a missing field reads as.
  package var `default`: RawJSON?
  /// Whether null reads as the default too; nil for false.
  package var nullIsDefault: Bool?
  /// Whether the default is not a literal, so a program must write it into documents; nil for false.
  package var isGenerated: Bool?

  package init(path: FieldPath, kind: FieldKind = .plain) {
    self.path = path
    self.kind = kind
  }
}

package struct IndexRule: Codable, Equatable, Sendable {
  package var fields: [FieldPath]
  package var isUnique: Bool

  package init(fields: [FieldPath], isUnique: Bool) {
    self.fields = fields
    self.isUnique = isUnique
  }
}

/// Who declared a rule. One from a Swift schema that deletes documents must not be forgotten.
package enum RuleOrigin: String, Codable, Sendable {
  case schema, tool
}

/// A field that holds the id, or an array of the ids, of documents in `target`.
package struct LinkRule: Codable, Equatable, Sendable {

  /// After a link's name, this names the field that keeps a child's place among its siblings.
  package static var rankSuffix: String { "$rank" }

  package var field: FieldPath
  package var target: String
  /// What happens to the document that holds the id when the target is deleted.
  package var onDelete: DeleteRule
  /// What happens to the targets when the document that holds their ids is deleted.
  package var onOwnDelete: DeleteRule
  package var origin: RuleOrigin

  package init(
    field: FieldPath, target: String, onDelete: DeleteRule, onOwnDelete: DeleteRule = .nullify,
    origin: RuleOrigin
  ) {
    self.field = field
    self.target = target
    self.onDelete = onDelete
    self.onOwnDelete = onOwnDelete
    self.origin = origin
  }

  var deletesDocuments: Bool { onDelete == .cascade || onOwnDelete == .cascade }
}

/// Everything that gives one collection's documents meaning.
package struct CollectionRules: Codable, Equatable, Sendable {
  package var name: String
  package var id: [FieldPath]
  package var fields: [FieldRule] = []
  package var indexes: [IndexRule] = []
  package var links: [LinkRule] = []
  package var expiry: ExpiryRule?

  package init(name: String, id: [FieldPath]) {
    self.name = name
    self.id = id
  }

  /// How `path` is read. The id and every link compare as ids.
  package func rule(for path: FieldPath) -> FieldRule {
    var rule = fields.first { $0.path == path } ?? FieldRule(path: path)
    if id.contains(path) || links.contains(where: { $0.field == path }) { rule.kind = .id }
    if expiry?.field == path && rule.kind == .plain { rule.kind = .date(nil) }
    return rule
  }

  /// The declared indexes, and one for each link, and for the expiry, that has none.
  package var allIndexes: [IndexRule] {
    indexes
      + (links.map(\.field) + [expiry?.field].compactMap { $0 })
      .filter { field in !indexes.contains { $0.fields == [field] } }
      .map { IndexRule(fields: [$0], isUnique: false) }
  }
}

extension FieldKind: Codable {
  private var name: String {
    switch self {
    case .plain: "plain"
    case .id: "id"
    case .date(let epoch): epoch?.rawValue ?? "date"
    }
  }

  package init(from decoder: any Decoder) throws {
    let name = try String(from: decoder)
    guard
      let kind = [.plain, .id, FieldKind.date(DateEpoch(rawValue: name))].first(where: {
        $0.name == name
      })
    else {
      throw DecodingError.dataCorrupted(
        .init(
          codingPath: decoder.codingPath, debugDescription: "\(name.quoted) is not a kind of field")
      )
    }
    self = kind
  }

  package func encode(to encoder: any Encoder) throws {
    try name.encode(to: encoder)
  }
}
