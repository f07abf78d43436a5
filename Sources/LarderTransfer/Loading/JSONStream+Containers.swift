import LarderJSON

extension JSONStream {
  /// Calls `body` at the value of each member of the next object. It must read that value.
  func forEachMember(_ body: (String) throws -> Void) throws {
    try forEachItem(in: .object) { try body(read { try $0.readLenientKey() }) }
  }

  /// Calls `readItem` at each item of the next array or object, allowing a comma after the last.
  func forEachItem(in kind: JSONKind, _ readItem: () throws -> Void) throws {
    let closing: StaticString = kind == .array ? "]" : "}"
    try read {
      if !$0.pass(kind == .array ? "[" : "{") { throw $0.mismatch(expected: kind) }
    }
    while try !read({ $0.pass(closing) }) {
      try readItem()
      try read { reader in
        guard !reader.pass(",") && reader.current != ByteView(closing)[0] else { return }
        throw reader.failure(kind == .array ? .expectedCommaOrBracket : .expectedCommaOrBrace)
      }
    }
  }
}
