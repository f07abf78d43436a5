extension ModelType {
  func decodingFailure(_ error: any Error, id: DocumentID?) -> StoreError {
    var path: [any CodingKey] = []
    var problem = "\(error)"
    var advice = "Change the model, or the documents in a migration, so that they agree."
    switch error as? DecodingError {
    case .keyNotFound(let key, let context):
      (path, problem) = (context.codingPath + [key], "it is missing")
      advice =
        "Add or rename the field in a migration, or make the property optional, or give it a default in a @Model."
    case .valueNotFound(_, let context), .typeMismatch(_, let context), .dataCorrupted(let context):
      (path, problem) = (context.codingPath, context.debugDescription)
    default: break
    }
    let subject = id.map { "\(name) \($0.label)" } ?? "a document"
    return StoreError(
      .decodingFailed,
      "\(path.isEmpty ? "" : "\(path.label.quoted) of ")\(subject) cannot be read as \(swiftType): \(problem.prefix(300))",
      advice: advice, collection: name, id: id, field: path.isEmpty ? nil : path.label,
      underlying: error)
  }

  func encodingFailure(_ error: any Error, id: DocumentID) -> StoreError {
    guard case EncodingError.invalidValue(_, let context) = error else {
      return StoreError(
        .encodingFailed, "\(name) \(id.label) cannot be written: \(error)", collection: name,
        id: id, underlying: error)
    }
    let field = context.codingPath.label
    return StoreError(
      .encodingFailed,
      "\(field.quoted) of \(name) \(id.label) cannot be written: \(context.debugDescription)",
      collection: name,
      id: id, field: field, underlying: error)
  }
}

extension [any CodingKey] {
  /// The path as `crew[2].name`.
  fileprivate var label: String {
    reduce("") { label, key in
      if let index = key.intValue, key.stringValue.hasPrefix("Index ") {
        return "\(label)[\(index)]"
      }
      return label.isEmpty ? key.stringValue : "\(label).\(key.stringValue)"
    }
  }
}
