import LarderPlatform

/// Gives one row's values in turn, each as the type that is asked for.
@usableFromInline
final class RowReader {
  let columns: [any QueryColumn]
  /// Those of `columns` that are the model's own fields.
  ///
  /// Invariant: `columns` keeps these alive, and `row` does `current`. Counting references to them would
  /// cost as much as reading a value does.
  private let fields: [Unmanaged<FieldColumn>?]
  private var current: Unmanaged<QueryRow>?
  private let decoders: [ValueDecoder]
  /// For groups, each value's position among their members.
  private let members: [Int]
  private var row: QueryRow?
  private var groups: GroupTable?
  private var group: Int = 0
  private var position: Int = 0

  init(columns: [any QueryColumn] = [], members: [Int] = [], decoders: [ValueDecoder]) {
    (self.columns, self.members, self.decoders) = (columns, members, decoders)
    fields = columns.map { ($0 as? FieldColumn).map(Unmanaged.passUnretained) }
  }

  convenience init(of values: [ValueNode], using filter: FilterTranslation) throws {
    let columns = try values.map { try ColumnTranslation(filter).column(for: $0, as: .selected) }
    self.init(columns: columns.map(\.column), decoders: columns.map(\.decoder))
  }

  func forgetRow() { (current, row) = (nil, nil) }

  @inline(__always)
  func turn(to row: QueryRow) {
    if current?.toOpaque() != Unmanaged.passUnretained(row).toOpaque() {
      (self.row, current) = (row, .passUnretained(row))
    }
    position = 0
  }

  func turn(to group: Int, of groups: GroupTable) {
    if self.groups !== groups { self.groups = groups }
    (self.group, position) = (group, 0)
  }

  /// It is inlined where the types are known, so that the commonest need no look at their metadata.
  @inlinable @inline(__always)
  func next<Value>() throws -> Value {
    if Value.self == Int.self || Value.self == Int?.self, let integer = try nextInteger(),
      let value = integer as? Value
    {
      return value
    }
    if Value.self == String.self, let text = try nextString(), let value = text as? Value {
      return value
    }
    if Value.self == Double?.self, let average = nextAverage(),
      let value = Optional(average) as? Value
    {
      return value
    }
    return try nextOfAnyType()
  }

  /// Like the next two, it gives nil, and stays where it is, unless the value is plainly of its type.
  @usableFromInline
  func nextInteger() throws -> Int? {
    guard current != nil else {
      return passing(groups?.integer(ofMember: members[position], of: group))
    }
    return try nextField { try $0.integer(of: $1) }
  }

  @usableFromInline
  func nextString() throws -> String? {
    try nextField { try $0.string(of: $1) }
  }

  @usableFromInline
  func nextAverage() -> Double? { passing(groups?.average(ofMember: members[position], of: group)) }

  @usableFromInline
  func nextOfAnyType<Value>() throws -> Value {
    defer { position &+= 1 }
    if let row { return try decoders[position].value(columns[position].json(of: row), of: row) }
    guard let groups else { preconditionFailure("A reader is given a row before it is read.") }
    return try decoders[position].value(groups.json(ofMember: members[position], of: group))
  }

  private func nextField<Value>(_ read: (FieldColumn, QueryRow) throws -> Value?) rethrows -> Value?
  {
    guard let current, let field = fields[position] else { return nil }
    return passing(
      try field._withUnsafeGuaranteedRef { field in
        try current._withUnsafeGuaranteedRef { try read(field, $0) }
      })
  }

  private func passing<Value>(_ value: Value?) -> Value? {
    if value != nil { position &+= 1 }
    return value
  }
}
