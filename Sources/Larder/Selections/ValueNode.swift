/// A `QueryValue` without its types. Key paths and types are immutable.
indirect enum ValueNode: Equatable, @unchecked Sendable {
  /// A model's type, as something that can be compared.
  struct Other: Equatable {
    let type: any Model.Type

    static func == (left: Other, right: Other) -> Bool { left.type == right.type }
  }

  case property(AnyKeyPath)
  /// The elements of an array, a set or a to-many relationship.
  case each(AnyKeyPath)
  /// A value of the models at the other end of a property, which forwards is the model's own.
  case related(Hop.Direction, AnyKeyPath, Other, ValueNode)
  /// The model's id.
  case id
  case summary(SummaryFunction, ValueNode)

  /// Nil for a value that is not a property of the model.
  var keyPath: AnyKeyPath? { if case .property(let keyPath) = self { keyPath } else { nil } }
}
