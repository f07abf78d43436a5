import LarderJSON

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

/// An index is known by its kind, its fields and its options, so one field can have several.
package struct IndexRule: Codable, Equatable, Sendable {
  package var fields: [FieldPath]
  package var isUnique: Bool
  /// The name of its `IndexKind`; nil for the ordered index, which every store has.
  package var kind: String?
  /// Whatever its kind needs to know, which the engine only compares.
  package var options: RawJSON?

  /// For an index that ignores case, the version of Unicode whose folding it uses.
  package var caseFolding: String?
  /// For a partial index, what a document must pass to be in it.
  package var condition: FilterExpression?
  /// Set if an operator made it, so that a program's index on the same fields does not replace it.
  package var origin: RuleOrigin?

  package init(fields: [FieldPath], isUnique: Bool, kind: String? = nil, options: RawJSON? = nil) {
    self.fields = fields
    self.isUnique = isUnique
    self.kind = kind
    self.options = options
  }

  /// Whether the two are one index, although only one of them may be unique.
  package func isSameIndex(as other: IndexRule) -> Bool {
    isOnSameFields(as: other) && options == other.options && caseFolding == other.caseFolding
      && condition == other.condition
  }

  package func isOnSameFields(as other: IndexRule) -> Bool {
    fields == other.fields && kind == other.kind
  }

  package var ignoresCase: Bool {
    get { caseFolding != nil }
    set { caseFolding = newValue ? CaseFolding.version : nil }
  }

  /// What follows its fields in its name: ` ignoring case where deletedAt = null`.
  package var qualifiers: String {
    (ignoresCase ? " ignoring case" : "") + (condition.map { " where \($0)" } ?? "")
  }

  /// Whether it is the whole, unfolded, ordered index on just this field, as links and expiry need.
  func isOrdered(on field: FieldPath) -> Bool {
    fields.count == 1 && fields[0] == field && kind == nil && options == nil && !ignoresCase
      && condition == nil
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
      .filter { field in !indexes.contains { $0.isOrdered(on: field) } }
      .map { IndexRule(fields: [$0], isUnique: false) }
  }
}
