import LarderPlatform

/// Applies an update's changes to stored documents: in the JSON where it can, and otherwise through a model.
struct QueryUpdate<M: Model> {
  private enum Step {
    case edit(DocumentEdit)
    /// Adds to an `Int`.
    case add(Field, Int)
    /// Works out the field's new value from its old one.
    case change(NamedField, (Any) throws -> Any)
  }

  private let changes: [FieldUpdate<M>]
  /// Nil if any change needs the model.
  private var steps: [Step]? = []
  private let type: ModelType
  private let collection: DocumentCollection
  private let writer: ModelWriter
  private let fields: FieldReader = FieldReader()

  init(_ changes: [FieldUpdate<M>], of run: TypedQuery<M>, writer: ModelWriter) throws {
    (self.changes, type, collection, self.writer) = (changes, run.type, run.collection, writer)
    for change in changes {
      // Only a macro's codec is sure to write a property as its value alone would be written.
      guard let named = type.field(for: change.keyPath), named.property != nil,
        named.rule.path.names.count == 1
      else {
        steps = nil
        return
      }
      let set = try change.constant.map { try edit(setting: named, to: $0) }
      steps?.append(
        set.map(Step.edit) ?? change.addedInteger.map { .add(named.field, $0) }
          ?? .change(named, change.newValue))
    }
  }

  /// `original` is reading the document.
  func edit(_ document: StoredDocument, readBy original: FieldReader) throws -> [UInt8] {
    guard let steps else { return try editThroughModel(document) }
    if steps.count == 1, case .add(let field, let amount) = steps[0] {
      return try adding(amount, to: field, in: original) ?? editThroughModel(document)
    }
    var json = document.json.array
    for step in steps {
      switch step {
      case .edit(let edit): json = try edit.applied(to: json, in: collection)
      case .add(let field, let amount):
        guard let added = try json.withView({ try adding(amount, to: field, in: fields.read($0)) })
        else {
          return try editThroughModel(document)
        }
        json = added
      case .change(let named, let newValue):
        guard
          let old = json.withView({
            try? named.decode(fields.read($0).value(of: named.field), format: collection.format)
          })
        else { return try editThroughModel(document) }
        json = try edit(setting: named, to: newValue(old)).applied(to: json, in: collection)
      }
    }
    return json
  }

  /// Nil unless the field reads as an `Int`, and the sum is one too.
  private func adding(_ amount: Int, to field: Field, in fields: FieldReader) throws -> [UInt8]? {
    let json = fields.json
    var reader = JSONReader(fields.value(of: field))
    guard let (sum, overflows) = (try? reader.readInt())?.addingReportingOverflow(amount),
      !overflows
    else { return nil }
    return try String(sum).withView { digits in
      guard let extent = fields.extent(of: field) else {
        return try DocumentEdit.setting(field.rule.path, to: digits.array, in: json)
      }
      var edited: [UInt8] = []
      edited.reserveCapacity(json.count + digits.count)
      edited += json.slice(0, extent.lowerBound).raw
      edited += digits.raw
      edited += json.slice(extent.upperBound, json.count).raw
      return edited
    }
  }

  /// A nil is left out, unless that would read as the default.
  private func edit(setting named: NamedField, to value: Any) throws -> DocumentEdit {
    do {
      let json = RawJSON(compact: try storedJSON(of: value))
      return json == .null && named.property?.defaultJSON == nil
        ? .unset(named.rule.path) : .set(named.rule.path, json)
    } catch let error where !(error is StoreError) {
      throw StoreError(
        .encodingFailed, "\(type.label(of: named.keyPath)) cannot be set to \("\(value)".abridged)",
        collection: type.name, field: named.rule.path.description, underlying: error)
    }
  }

  private func editThroughModel(_ document: StoredDocument) throws -> [UInt8] {
    let edit = try writer.edit(M.self, in: document, of: type) { model in
      for change in changes { try change.apply(&model) }
    }
    return try edit.applied(to: document.json, format: collection.format)
  }
}
