extension JSONValue {
  /// A number as its digits. Two are equal if their values are: `2` and `2.0`.
  public struct Number: Hashable, Sendable, CustomStringConvertible {
    /// The number's JSON text.
    public let description: String

    init(text: String) {
      description = text
    }

    /// Makes the number with this value.
    public init(_ value: Int) {
      description = String(value)
    }

    /// Makes the number with the fewest digits that read as this value.
    public init(_ value: Double) {
      var text = ByteBuffer()
      description = (try? text.appendJSON(value)) == nil ? "\(value)" : text.view.string
    }

    /// The value, if it is exactly an `Int`.
    public var int: Int? { read { try $0.readInt() } }

    /// The nearest `Double`, which is infinite for a number beyond that type's range.
    public var double: Double { read { try $0.readDouble() } ?? Double(description) ?? .nan }

    /// Whether the two have the same value, exactly.
    public static func == (left: Number, right: Number) -> Bool {
      guard let mine = left.exact, let theirs = right.exact else {
        return left.description == right.description
      }
      return mine == theirs || (mine.digits.isEmpty && theirs.digits.isEmpty)
    }

    /// Hashes the value, whatever its spelling.
    public func hash(into hasher: inout Hasher) { hasher.combine(double) }

    /// Nil for NaN and infinity.
    var exact: DecimalDigits? { read { DecimalDigits(try $0.readNumber()) } }

    private func read<Value>(_ body: (inout JSONReader) throws -> Value) -> Value? {
      description.withView { text in
        var reader = JSONReader(text)
        return try? body(&reader)
      }
    }
  }

  /// An object's members, in order. Two are equal if they have the same members in any order.
  public struct Object: Hashable, Sendable, RandomAccessCollection {
    private var members: [(key: String, value: JSONValue)] = []

    /// Makes an object. Of a repeated key, the first counts.
    public init(_ members: [(String, JSONValue)] = []) {
      // Swift's strings would take two spellings of one letter for a repeat.
      var seen: Set<[UInt8]> = []
      self.members = members.filter { seen.insert(Array($0.0.utf8)).inserted }
    }

    /// The position of the first member.
    public var startIndex: Int { 0 }
    /// The position after the last member.
    public var endIndex: Int { members.count }

    /// The member at a position.
    public subscript(position: Int) -> (key: String, value: JSONValue) { members[position] }

    /// A member's value, found by a search from the start. A new member goes last.
    public subscript(key: String) -> JSONValue? {
      get { members.first { $0.key == key }?.value }
      set {
        let position = members.firstIndex { $0.key == key }
        members.replaceSubrange(
          position.map { $0..<$0 + 1 } ?? endIndex..<endIndex,
          with: newValue.map { [(key, $0)] } ?? [])
      }
    }

    /// Whether the two have the same members.
    public static func == (left: Object, right: Object) -> Bool { left.byKey == right.byKey }

    /// Hashes the members, whatever their order.
    public func hash(into hasher: inout Hasher) { hasher.combine(byKey) }

    var byKey: [String: JSONValue] { Dictionary(members) { first, _ in first } }
  }
}
