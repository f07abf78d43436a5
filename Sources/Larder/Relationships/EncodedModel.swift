/// A model that encodes with only some of its relationships nested.
///
/// Any other relationship is written as its ids, and the inverse side of one is left out. So nothing
/// reaches the output by way of a relationship that the program has not named.
public struct EncodedModel<M: ClassModel>: Encodable {
  fileprivate let model: M
  fileprivate var included: InterchangeSession.Included

  /// Also nests these relationships of the nested models, wherever they are met.
  public func including<Nested: ClassModel>(_ relationships: PartialKeyPath<Nested>...)
    -> EncodedModel
  {
    var encoded = self
    encoded.included.nested.formUnion(relationships)
    return encoded
  }

  /// - Throws: `misuse` if a key path is not a relationship, and whatever loading one throws.
  public func encode(to encoder: any Encoder) throws {
    for keyPath in included.own.union(included.nested) {
      let root = type(of: keyPath).rootType
      let shape = (root as? any ClassModel.Type)?._generatedShape
      let property = shape?.properties.first { $0.keyPath == keyPath }
      guard property?.target == nil else { continue }
      // A release build does not know a key path's own name.
      let label =
        property.map { "\(root).\($0.name)" }
        ?? "a key path from \(root) to \(type(of: keyPath).valueType)"
      throw StoreError(
        .misuse, "\(label) is not a relationship, so it cannot be included",
        advice:
          "Name each step by itself, as in encoded(including: \\.cast).including(\\Person.agent).")
    }
    try InterchangeSession.with { try $0.including(included) { try model.encode(to: encoder) } }
  }
}

extension ClassModel {
  /// The model for an encoder, with just these relationships nested.
  ///
  /// ```swift
  /// let reply = try JSONEncoder().encode(film.encoded(including: \.cast))
  /// ```
  public func encoded(including relationships: PartialKeyPath<Self>...) -> EncodedModel<Self> {
    EncodedModel(model: self, included: InterchangeSession.Included(own: Set(relationships)))
  }
}
