#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// A change to a store's rules that a program asks for by name. Asking twice does no harm.
public struct RuleChange: Sendable {
  let apply: @Sendable (inout Catalog) throws -> Void

  /// Removes the index on a field, or on several with commas between.
  public static func dropIndex(_ fields: String, of collection: String) -> RuleChange {
    RuleChange { try $0.dropIndex(on: FieldPath.list(fields), of: collection) }
  }

  /// Removes a link. The field keeps its values.
  public static func dropLink(_ field: String, of collection: String) -> RuleChange {
    RuleChange { try $0.dropLink(FieldPath(parsing: field), of: collection) }
  }

  /// Keeps a cascading link that an earlier schema declared, although this one does not.
  public static func keepLink(_ field: String, of collection: String) -> RuleChange {
    RuleChange { try $0.keepLink(FieldPath(parsing: field), of: collection) }
  }
}

extension ModelType {
  /// The given types and every type that they link to, with their relationships paired up.
  static func resolve(_ models: [any Model.Type]) throws -> [ModelType] {
    var types: [ModelType] = []
    var waiting = models[...]
    while let model = waiting.popFirst() {
      guard !types.contains(where: { $0.swiftType == model }) else { continue }
      let type = try ModelType(model)
      if let other = types.first(where: { $0.name == type.name }) {
        throw type.invalid(
          "\(String(reflecting: model)) and \(String(reflecting: other.swiftType)) both use the collection \(type.name.quoted)",
          advice: "Give one of them a `static let collection`.")
      }
      types.append(type)
      waiting += type.targets
    }
    try Relationship.resolve(among: types)
    return types
  }
}

extension DocumentStore {
  func applySchemas(after changes: [RuleChange]) throws {
    func apply(to catalog: inout Catalog) throws {
      for change in changes { try change.apply(&catalog) }
      for type in types {
        try catalog.checkForForgottenRules(in: type.rules)
        catalog.declare(type.rules)
      }
    }
    // Most opens change nothing, and need not wait for a writer.
    let isCurrent = try withReadScope { scope in
      var catalog = scope.transaction.layout.catalog
      try apply(to: &catalog)
      return try catalog == scope.transaction.layout.catalog
        && unfilledTypes(in: scope.transaction).isEmpty && !types.isEmpty
    }
    guard !isCurrent else { return }
    try engine.write { writer in
      try writer.changeRules(apply)
      for type in try unfilledTypes(in: writer) { try fillDefaults(of: type, with: writer) }
    }
  }

  func unfilledTypes(in transaction: DocumentTransaction) throws -> [ModelType] {
    try types.filter {
      try $0.rules.fields.contains { $0.isGenerated == true }
        && transaction.isUnfilled($0.collection(in: transaction))
    }
  }

  /// A default such as `UUID()` differs each time, so it is written down once for all readers.
  func fillDefaults(of type: ModelType, with writer: DocumentWriter) throws {
    let collection = try type.collection(in: writer)
    let generated = type.fields.values.filter { $0.rule.isGenerated == true }.sorted {
      $0.field.label < $1.field.label
    }
    var fields = FieldReader()
    var lacking: [(key: UUID, fields: [NamedField])] = []
    try writer.scan(collection) { document in
      fields.read(document.json)
      let missing = generated.filter { fields.lacks($0.field) }
      if !missing.isEmpty { lacking.append((document.key, missing)) }
      return true
    }
    for (key, missing) in lacking {
      guard let document = try writer.document(at: key, in: collection) else { continue }
      var json = document.json.array
      for field in missing {
        guard let value = try field.property?.defaultJSON?() else { continue }
        var edited = ByteBuffer()
        try json.withView { old in
          try value.bytes.withView {
            try edited.append(old, setting: field.rule.path.names[0], to: $0)
          }
        }
        json = edited.view.array
      }
      try json.withView {
        try writer.replace(collection.id(of: document), in: collection, with: $0)
      }
    }
    // A field that only another program can fill keeps the mark.
    let own = Set(generated.map(\.rule.path))
    if collection.rules.fields.allSatisfy({ $0.isGenerated != true || own.contains($0.path) }) {
      try writer.setUnfilled(false, in: collection)
    }
  }
}
