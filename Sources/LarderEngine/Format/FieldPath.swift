/// The names that lead to a field: `address.city`. Backticks quote a name that holds a dot.
package struct FieldPath: Hashable, Sendable, Codable, CustomStringConvertible {
  /// Never empty.
  package let names: [String]

  /// A top-level field, whatever its name holds.
  package init(name: String) {
    names = [name]
  }

  package init(names: [String]) {
    precondition(!names.isEmpty)
    self.names = names
  }

  package init(parsing text: String) throws {
    let paths = try Self.parse(text, splittingAtCommas: false)
    self = paths[0]
  }

  /// Reads paths with commas between them.
  package static func list(_ text: String) throws -> [FieldPath] {
    try parse(text, splittingAtCommas: true)
  }

  private static func parse(_ text: String, splittingAtCommas: Bool) throws -> [FieldPath] {
    var paths: [[String]] = [[]]
    var name: String?
    var isQuoted = false
    var rest = text.unicodeScalars[...]
    func endName() throws {
      guard let finished = name.take(), !isQuoted else {
        throw StoreError(.invalidSchema, "\(text.quoted) is not a field path such as address.city")
      }
      paths[paths.count - 1].append(finished)
    }
    while let scalar = rest.popFirst() {
      if scalar == "`" && !(isQuoted && rest.first == "`") {
        isQuoted.toggle()
        name = name ?? ""
      } else if !isQuoted && (scalar == "." || (scalar == "," && splittingAtCommas)) {
        try endName()
        if scalar == "," { paths.append([]) }
      } else {
        // Two backticks inside backticks stand for one.
        if scalar == "`" { rest.removeFirst() }
        name = (name ?? "") + String(scalar)
      }
    }
    try endName()
    return paths.map(FieldPath.init(names:))
  }

  package var description: String {
    names.map { name in
      guard name.isEmpty || name.unicodeScalars.contains(where: ".,`".unicodeScalars.contains)
      else { return name }
      return Self.inBackticks(name)
    }.joined(separator: ".")
  }

  static func inBackticks(_ name: String) -> String {
    "`" + name.unicodeScalars.map { $0 == "`" ? "``" : String($0) }.joined() + "`"
  }

  package init(from decoder: any Decoder) throws {
    try self.init(parsing: String(from: decoder))
  }

  package func encode(to encoder: any Encoder) throws {
    try description.encode(to: encoder)
  }
}

extension [FieldPath] {
  /// The paths as the tool takes them: `a,b`.
  package var label: String { map(\.description).joined(separator: ",") }
}
