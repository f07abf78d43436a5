import LarderJSON

/// How a JSON file holds its documents.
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
  private var lists: [String] = []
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
      var value = reader
      scratch.truncate()
      let isWhole = (try? reader.copyCompactValue(to: &scratch, lenient: true)) != nil
      if memberCount == 0 && name == DumpFormat.catalogMember { isDump = true }
      memberCount += 1
      if value.pass("[") {
        try? value.skipWhiteSpaceAndComments()
        if value.kind == .object { lists.append(name) }
        if value.kind == .object || value.current == .closeBracket { listCount += 1 }
      } else if value.kind == .object {
        objectCount += 1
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
    isFollowedByValue = reader.kind != nil || reader.current == .comma
  }

  /// The shape, or why it cannot be told and the flags that settle it.
  func verdict(pathPrefix: String) -> Result<FileShape, SourceFault> {
    if isDump { return .success(.collections) }
    if isFollowedByValue { return .success(.lines) }
    if hasID { return .success(.document) }
    if memberCount > 0 && listCount == memberCount { return .success(.collections) }
    if memberCount > 0 && objectCount == memberCount {
      if memberCount > 1 && sharedKeys?.isEmpty == false { return .success(.keyed) }
      return .failure(
        SourceFault(
          message:
            "every member of this object is an object; use --shape keyed to load each as a document, "
            + "or --shape document to load the whole as one"))
    }
    guard !lists.isEmpty else { return .success(.document) }
    let flags = lists.prefix(4).map {
      "--path " + (pathPrefix + FieldPath(name: $0).description).shellWord
    }
    return .failure(
      SourceFault(
        message:
          "this object could be one document or a wrapper around many; use \(flags.joined(separator: " or ")) "
          + "to load that list, or --shape document to load the whole as one"))
  }
}

extension JSONReader {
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
