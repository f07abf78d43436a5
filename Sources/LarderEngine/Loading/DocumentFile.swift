import LarderJSON

/// Streams the documents out of a file of any shape, as people save them.
package final class DocumentFile {
  package enum Event {
    /// The rules at the head of a whole-store dump.
    case catalog(Catalog)
    /// The documents that follow belong to this member of a `collections` file.
    case collection(String)
    /// Compact JSON, valid during the call, and its member's name in a `keyed` file.
    case document(ByteView, name: String?)
  }

  /// How far ahead the shape is looked for.
  private let surveyLimit: Int
  private let stream: JSONStream
  private let shape: FileShape?
  private let path: [String]
  private let idNames: [String]
  private let isNamedAsLines: Bool
  private var isDump: Bool = false
  private var compact: ByteBuffer = ByteBuffer()

  /// - Parameters:
  ///   - file: The input.
  ///   - shape: The shape of what is at `path`, or nil to tell it from the text.
  ///   - path: The member that holds the documents, or nil for the whole file.
  ///   - idNames: Members, in lower case, that mark an object as a document.
  ///   - chunkSize: How many bytes are read at a time. The shape is told from the first eight chunks.
  package init(
    _ file: InputFile, shape: FileShape?, path: FieldPath?, idNames: [String],
    chunkSize: Int = 1 << 20
  ) throws {
    stream = try JSONStream(file, name: file.name, chunkSize: chunkSize)
    surveyLimit = 8 * chunkSize
    self.shape = shape
    self.path = path?.names ?? []
    self.idNames = idNames
    isNamedAsLines = file.name.lowercased().split(separator: ".").dropFirst().contains {
      $0 == "jsonl" || $0 == "ndjson"
    }
  }

  var name: String { stream.name }

  /// Where the document that is being handled starts.
  var place: Place { stream.place }

  /// Reads the whole file. A `StoreError` from `handle` gains the place of its document.
  package func read(_ handle: (Event) throws -> Void) throws {
    func located(_ event: Event) throws {
      do {
        try handle(event)
      } catch let error as StoreError {
        throw error.at(place, of: stream.name)
      }
    }
    let isFenced = try passFence()
    var shape = shape ?? (isNamedAsLines && path.isEmpty ? .lines : nil)
    guard let first = try stream.peek() else {
      guard shape == .lines else {
        throw stream.failure("there is nothing to load; the input is empty")
      }
      return
    }
    guard first == .openBrace || first == .openBracket else { throw try notJSON() }
    // A file's name is only a hint, and people save arrays under any name.
    if self.shape == nil && first == .openBracket { shape = nil }
    repeat {
      try descend(path[...], shape: &shape, located)
      if try stream.peek() == .comma { try stream.read { $0.offset += 1 } }
      // A first object that is longer than the survey can pass for another shape.
      let isGuess = self.shape == nil && !isDump && (shape == .collections || shape == .keyed)
      if isGuess || shape == .document, path.isEmpty, try stream.peek() == .openBrace {
        let other = shape.map { isGuess ? ", or --shape \($0) to load the members of each" : "" }
        throw stream.failure(
          "a second object follows the first; use --shape lines to load each as a document\(other ?? "")"
        )
      }
    } while try stream.peek().map({ $0 != 0x60 }) == true
    if isFenced { _ = try passFence() }
    guard try stream.peek() == nil else { throw stream.failure("expected nothing after the JSON") }
  }

  private func descend(
    _ names: ArraySlice<String>, shape: inout FileShape?, _ handle: (Event) throws -> Void
  ) throws {
    guard let wanted = names.first else { return try readValue(shape: &shape, handle) }
    guard try stream.peek() == .openBrace else {
      throw stream.failure("--path looks for \(wanted.quoted) here, but this is not an object")
    }
    var seen: [String] = []
    var isFound = false
    try forEachMember { name in
      guard name == wanted else {
        if seen.count < 1000 { seen.append(name) }
        return try skipValue(levels: 4)
      }
      guard !isFound else { throw stream.failure("\(name.quoted) appears twice") }
      isFound = true
      try descend(names.dropFirst(), shape: &shape, handle)
    }
    guard isFound else {
      let hint = wanted.suggestion(from: seen)
      throw stream.failure(
        "--path names \(wanted.quoted), and the object has no such member\(hint)")
    }
  }

  /// Passes a value piece by piece, so that a list that is not loaded may be of any length.
  private func skipValue(levels: Int) throws {
    switch try levels > 0 ? stream.peek() : nil {
    case .some(.openBracket): try forEachItem(in: .array, readCompact)
    case .some(.openBrace): try forEachMember { _ in try skipValue(levels: levels - 1) }
    default: try readCompact()
    }
  }

  private func readValue(shape: inout FileShape?, _ handle: (Event) throws -> Void) throws {
    let known = try shape ?? detectShape()
    shape = known
    switch known {
    case .array: try readArray(handle)
    case .lines, .document: try readDocument(name: nil, handle)
    case .keyed: try forEachMember { try readDocument(name: $0, handle) }
    case .collections:
      var first: String?
      try forEachMember { name in
        defer { first = first ?? name }
        if first == nil && name == DumpFormat.catalogMember {
          isDump = true
          return try handle(.catalog(readCatalog()))
        }
        guard try stream.peek() == .openBracket else {
          let list = first.map { FieldPath(names: path + [$0]).description.shellWord } ?? "MEMBER"
          throw stream.failure(
            "\(name.quoted) is not an array of documents; use --path \(list) to load that list, or --shape document to load the whole as one"
          )
        }
        try handle(.collection(name))
        try readArray(handle)
      }
    }
  }

  private func detectShape() throws -> FileShape {
    guard try stream.peek() == .openBrace else { return .array }
    let verdict = try stream.lookAhead(limit: surveyLimit) { reader, _ in
      ShapeSurvey(reader, idNames: idNames).verdict(under: path)
    }
    switch verdict {
    case .success(let shape): return shape == .document && path.isEmpty ? .lines : shape
    case .failure(let doubt):
      // A syntax error is the better report, if the object is small enough to look for one.
      let failure = stream.failure(doubt.message)
      if try stream.lookAhead(limit: surveyLimit, { $1 }) { try readCompact() }
      throw failure
    }
  }

  private func readArray(_ handle: (Event) throws -> Void) throws {
    try forEachItem(in: .array) { try readDocument(name: nil, handle) }
  }

  private func forEachMember(_ body: (String) throws -> Void) throws {
    try forEachItem(in: .object) { try body(stream.read { try $0.readLenientKey() }) }
  }

  private func forEachItem(in kind: JSONKind, _ readItem: () throws -> Void) throws {
    let closing: StaticString = kind == .array ? "]" : "}"
    try stream.read {
      if !$0.pass(kind == .array ? "[" : "{") { throw $0.mismatch(expected: kind) }
    }
    while try !stream.read({ $0.pass(closing) }) {
      try readItem()
      try stream.read { reader in
        guard !reader.pass(",") && reader.current != ByteView(closing)[0] else { return }
        throw reader.failure(kind == .array ? .expectedCommaOrBracket : .expectedCommaOrBrace)
      }
    }
  }

  private func readDocument(name: String?, _ handle: (Event) throws -> Void) throws {
    try readCompact()
    guard compact[0] == .openBrace else {
      let found = JSONKind(firstByte: compact[0])?.phrase ?? "something else"
      throw stream.failure("a document must be an object, and this is \(found)")
    }
    try handle(.document(compact.view, name: name))
  }

  private func readCompact() throws {
    try stream.read { reader in
      compact.truncate()
      try reader.copyCompactValue(to: &compact, lenient: true)
    }
  }

  private func readCatalog() throws -> Catalog {
    try readCompact()
    do {
      return try Catalog.decode(Catalog.self, from: compact.view, of: stream.name)
    } catch let error where (error as? StoreError)?.code != .unsupportedFormat {
      throw stream.failure(
        "\(DumpFormat.catalogMember.quoted) does not hold a catalog that Larder wrote")
    }
  }

  /// Passes a line that opens or closes a Markdown code block.
  private func passFence() throws -> Bool {
    guard try stream.lookAhead(limit: 3, { reader, _ in reader.current == 0x60 }) else {
      return false
    }
    return try stream.read { reader in
      guard reader.pass("```") else { return false }
      while reader.current > .space && reader.current != .openBrace
        && reader.current != .openBracket
      { reader.offset += 1 }
      return true
    }
  }

  private func notJSON() throws -> StoreError {
    let line = try stream.lookAhead(limit: 1000) { reader, _ in
      Array(reader.input.dropFirst(reader.offset).prefix(1000).prefix { $0 != .newline })
    }
    let isTable =
      line.contains { $0 == .comma || $0 == .tab || $0 == UInt8(ascii: ";") }
      && !line.contains(.openBrace)
    return stream.failure(
      isTable
        ? "this looks like CSV, and load reads JSON; convert it first, as with `sqlite3 -json` or `csvjson`"
        : "expected an array or an object of JSON at the start of the input")
  }
}
