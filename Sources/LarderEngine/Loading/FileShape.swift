import LarderJSON

/// How a JSON file holds its documents.
@nonexhaustive
public enum FileShape: String, CaseIterable, Sendable {
  /// `[{…}, {…}]`
  case array
  /// JSON Lines, or objects one after another.
  case lines
  /// `{"posts": [{…}], "users": [{…}]}`: one collection a member.
  case collections
  /// `{"grissom": {…}, "white": {…}}`: a member's name is the id where its document has none.
  case keyed
  /// One object.
  case document
}

/// What the members of a file's first object suggest about its shape.
struct ShapeSurvey {
  private var memberCount: Int = 0
  private var objectCount: Int = 0
  private var listCount: Int = 0
  /// The members that are arrays of objects and not empty.
  private var lists: [FieldPath] = []
  /// The first few such arrays further down, as in `{"data": {"items": [{…}]}}`.
  private var innerLists: [FieldPath] = []
  /// The keys that all members that are objects share.
  private var sharedKeys: Set<String>?
  private var hasID: Bool = false
  private var isDump: Bool = false
  private var isFollowedByValue: Bool = false

  /// Reads as much of the object as there is. Faults are left for the real reading to report.
  init(_ start: JSONReader, idNames: [String]) {
    var reader = start
    var scratch = ByteBuffer()
    guard reader.pass("{") else { return }
    while (try? reader.skipWhiteSpaceAndComments()) != nil, !reader.pass("}") {
      guard let name = try? reader.readLenientKey() else { return }
      let value = reader
      let firstElement = value.firstElement
      // A member that the window cuts off before its kind shows says nothing about the shape.
      guard (firstElement ?? value).offset < value.input.count else { return }
      scratch.truncate()
      let isWhole = (try? reader.copyCompactValue(to: &scratch, lenient: true)) != nil
      if memberCount == 0 && name == DumpFormat.catalogMember { isDump = true }
      memberCount += 1
      if let firstElement {
        if firstElement.kind == .object { lists.append(FieldPath(name: name)) }
        if firstElement.kind == .object || firstElement.current == .closeBracket { listCount += 1 }
      } else if value.kind == .object {
        objectCount += 1
        if memberCount <= 16 { try? findLists(in: value, under: [name]) }
        if isWhole, case let keys = scratch.view.memberNames {
          sharedKeys = sharedKeys?.intersection(keys) ?? Set(keys)
        }
      }
      if isWhole && idNames.contains(name.lowercased()) && DocumentID(json: scratch.view) != nil {
        hasID = true
      }
      guard isWhole, (try? reader.skipWhiteSpaceAndComments()) != nil else { return }
      guard reader.pass(",") || reader.current == .closeBrace else { return }
    }
    try? reader.skipWhiteSpaceAndComments()
    if reader.pass(",") { try? reader.skipWhiteSpaceAndComments() }
    isFollowedByValue = reader.kind != nil
  }

  private mutating func findLists(in object: JSONReader, under parents: [String]) throws {
    var reader = object
    var scratch = ByteBuffer()
    guard parents.count < 4, reader.pass("{") else { return }
    repeat {
      try reader.skipWhiteSpaceAndComments()
      guard reader.current == .quote && innerLists.count < 4 else { return }
      let names = try parents + [reader.readLenientKey()]
      if reader.firstElement?.kind == .object { innerLists.append(FieldPath(names: names)) }
      try findLists(in: reader, under: names)
      scratch.truncate()
      try reader.copyCompactValue(to: &scratch, lenient: true)
      try reader.skipWhiteSpaceAndComments()
    } while reader.pass(",")
  }

  /// The shape, or why it cannot be told and the flags that settle it.
  func verdict(under parents: [String]) -> Result<FileShape, SourceFault> {
    if isDump { return .success(.collections) }
    if isFollowedByValue { return .success(.lines) }
    if hasID { return .success(.document) }
    if memberCount > 0 && listCount == memberCount { return .success(.collections) }
    let isAllObjects = memberCount > 0 && objectCount == memberCount
    if isAllObjects && memberCount > 1 && sharedKeys?.isEmpty == false { return .success(.keyed) }

    var choices: [String] = []
    let flags = (lists + innerLists).prefix(4).map {
      "--path " + FieldPath(names: parents + $0.names).description.shellWord
    }
    if !flags.isEmpty { choices.append("\(flags.joined(separator: " or ")) to load that list") }
    if isAllObjects { choices.append("--shape keyed to load each member as a document") }
    guard !choices.isEmpty else { return .success(.document) }
    return .failure(
      SourceFault(
        message:
          "this object could be one document or a wrapper around many; use \(choices.joined(separator: ", ")), "
          + "or --shape document to load the whole as one"))
  }
}

extension JSONReader {
  /// A reader just inside the array at the cursor; nil if there is none.
  fileprivate var firstElement: JSONReader? {
    var inner = self
    guard inner.pass("[") else { return nil }
    try? inner.skipWhiteSpaceAndComments()
    return inner
  }

  /// Reads a key and its colon, allowing comments around them.
  mutating func readLenientKey() throws(JSONReadError) -> String {
    guard current == .quote else { throw failure(.expectedKey) }
    let name = try readString()
    try skipWhiteSpaceAndComments()
    guard pass(":") else { throw failure(.expectedColon) }
    try skipWhiteSpaceAndComments()
    return name
  }
}

extension ByteView {
  /// The top-level keys of a valid JSON object, in order.
  var memberNames: [String] {
    var reader = JSONReader(self)
    var names: [String] = []
    var hasMember = try? reader.beginObject()
    while hasMember == true, let name = try? reader.readKey().string,
      (try? reader.skipValue()) != nil
    {
      names.append(name)
      hasMember = try? reader.nextMember()
    }
    return names
  }
}

extension String {
  /// The text as one word of a shell command.
  package var shellWord: String {
    let isPlain = !isEmpty && allSatisfy { $0.isLetter || $0.isNumber || "_-./,".contains($0) }
    return isPlain ? self : "'" + map { $0 == "'" ? "'\\''" : String($0) }.joined() + "'"
  }
}
