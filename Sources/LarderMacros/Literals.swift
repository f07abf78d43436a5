extension String {
  /// The text as a Swift string literal.
  var swiftLiteral: String { "\"\(escaped { "\\u{\(String($0, radix: 16))}" })\"" }

  /// The text as a JSON string.
  var jsonLiteral: String {
    "\"\(escaped { "\\u00" + ($0 < 16 ? "0" : "") + String($0, radix: 16) })\""
  }

  /// The text as an identifier, which may be a keyword or hold spaces and punctuation.
  var backticked: String { "`\(self)`" }

  /// The key path to the property with this name.
  func keyPath(from root: String) -> String {
    // Straight after a type, these two name its metatypes, even in backticks.
    "\\\(root)\(["Type", "Protocol"].contains(self) ? ".self" : "").\(backticked)"
  }

  private func escaped(control: (UInt32) -> String) -> String {
    unicodeScalars.map { scalar in
      scalar < " "
        ? control(scalar.value) : scalar == "\"" || scalar == "\\" ? "\\\(scalar)" : "\(scalar)"
    }.joined()
  }
}
