import TestSupport

/// A document of random values, which can be filtered and sorted without the engine.
struct RandomDocument {
  /// The cases are in the order in which the engine sorts them.
  enum Value: Comparable {
    case null
    case number(Int)
    case text(String)
    /// All arrays sort alike.
    case array

    /// `s` holds text, some of it too long for an index entry. The other fields hold small numbers.
    static func random(for field: String, using random: inout SeededGenerator) -> Value {
      guard field == "s" else {
        return .number(
          field == "id" ? random.int(-5...150) : random.int(-1...(field == "b" ? 8 : 2)))
      }
      let start = String(repeating: "m", count: random.pick([0, 0, 1, 472, 477, 500]))
      return .text(start + random.pick(["", "a", "ab", "z"]))
    }

    var json: String {
      switch self {
      case .number(let number): String(number)
      case .text(let text): "\"\(text)\""
      case .null, .array: "null"
      }
    }

    func hasSameType(as other: Value) -> Bool {
      switch (self, other) {
      case (.number, .number), (.text, .text): true
      default: false
      }
    }
  }

  static let scalarFields: [String] = ["a", "b", "c", "h", "s"]

  let id: Value
  let tags: [Int]
  let isExpired: Bool
  private var values: [String: Value] = [:]

  init(id: Value, using random: inout SeededGenerator) {
    self.id = id
    tags = random.array(0...3) { $0.int(0...3) }
    isExpired = random.oneIn(12)
    for field in Self.scalarFields where !random.oneIn(12) {
      values[field] = random.oneIn(15) ? .text("odd") : .random(for: field, using: &random)
    }
  }

  subscript(field: String) -> Value {
    field == "id" ? id : field == "tags" ? .array : values[field] ?? .null
  }

  var json: String {
    let members = values.keys.sorted().map { #""\#($0)":\#(self[$0].json),"# }.joined()
    let list = tags.map(String.init).joined(separator: ",")
    return #"{"id":\#(id.json),\#(members)"tags":[\#(list)],"#
      + #""until":"\#(isExpired ? 2000 : 2100)-01-01T00:00:00Z"}"#
  }
}
