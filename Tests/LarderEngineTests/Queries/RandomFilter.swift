import TestSupport

/// A random filter, both in the tool's language and as a closure.
struct RandomFilter {
  let text: String
  let matches: (RandomDocument) -> Bool

  static func make(depth: Int = 2, using random: inout SeededGenerator) -> RandomFilter {
    guard depth > 0, !random.oneIn(4) else { return test(using: &random) }
    let parts = random.array(2...3) { make(depth: $0.int(0...depth - 1), using: &$0) }
    let texts = parts.map { "(\($0.text))" }
    switch random.int(1...10) {
    case 1: return RandomFilter(text: "not \(texts[0])") { !parts[0].matches($0) }
    case 2...4:
      return RandomFilter(text: texts.joined(separator: " or ")) { document in
        parts.contains { $0.matches(document) }
      }
    default:
      return RandomFilter(text: texts.joined(separator: " and ")) { document in
        parts.allSatisfy { $0.matches(document) }
      }
    }
  }

  private static func test(using random: inout SeededGenerator) -> RandomFilter {
    let field = random.pick(RandomDocument.scalarFields + ["a", "b", "id", "tags"])
    let value = RandomDocument.Value.random(for: field, using: &random)
    guard field != "tags" else {
      return RandomFilter(text: "tags contains \(value.json)") {
        $0.tags.contains { .number($0) == value }
      }
    }
    func comparing(
      _ symbol: String, _ holds: @escaping (RandomDocument.Value, RandomDocument.Value) -> Bool
    ) -> RandomFilter {
      RandomFilter(text: "\(field) \(symbol) \(value.json)") {
        $0[field].hasSameType(as: value) && holds($0[field], value)
      }
    }
    switch (random.int(1...14), value) {
    case (1, _): return comparing("<", <)
    case (2, _): return comparing("<=", <=)
    case (3, _): return comparing(">", >)
    case (4, _): return comparing(">=", >=)
    case (5, _): return RandomFilter(text: "\(field) != \(value.json)") { $0[field] != value }
    case (6...7, _):
      let values =
        random.array(0...4) { $0.oneIn(6) ? .null : .random(for: field, using: &$0) }
        as [RandomDocument.Value]
      return RandomFilter(text: "\(field) in [\(values.map(\.json).joined(separator: ","))]") {
        values.contains($0[field])
      }
    case (8...9, .text(let start)):
      return RandomFilter(text: "\(field) starts with \(value.json)") {
        if case .text(let text) = $0[field] { text.hasPrefix(start) } else { false }
      }
    default: return comparing("=", ==)
    }
  }
}
