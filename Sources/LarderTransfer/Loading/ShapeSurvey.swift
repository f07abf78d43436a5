import LarderEngine
import LarderJSON

/// What the members of an object suggest about its shape.
struct ShapeSurvey {
  enum Verdict {
    /// The object shows what it is: it has an id, or is a dump, or is the first of several.
    case evident(FileShape)
    /// The likeliest shape, and whether `tables` would fit too.
    case likely(FileShape, mayBeTables: Bool)
    /// Why the shape cannot be told, and the settings that settle it.
    case ambiguous(String)
    /// An object with no members, which fits several shapes and says nothing about any.
    case empty
  }

  private let start: JSONReader
  /// The members that lead to the object; none for the file's own.
  private let parents: [String]
  private let knowsModel: Bool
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
  /// Whether a member holds an object or a list of them, and is no property of the model.
  private var hasUnknownContainer: Bool = false
  private var isClosed: Bool = false
  private var isFollowedByValue: Bool = false

  /// Reads as much of the object as there is. Faults are left for the real reading to report.
  init(_ start: JSONReader, under parents: [String], idNames: [String], properties: [String]) {
    self.start = start
    self.parents = parents
    knowsModel = !properties.isEmpty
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
      let containersBefore = listCount + objectCount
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
      if listCount + objectCount > containersBefore && !properties.contains(name) {
        hasUnknownContainer = true
      }
      if isWhole && idNames.contains(name.lowercased()) && DocumentID(json: scratch.view) != nil {
        hasID = true
      }
      guard isWhole, (try? reader.skipWhiteSpaceAndComments()) != nil else { return }
      guard reader.pass(",") || reader.current == .closeBrace else { return }
    }
    isClosed = true
    // What follows a member is the rest of its parent, which says nothing about the member.
    guard parents.isEmpty else { return }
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

  func verdict(in wording: LoadWording) -> Verdict {
    if isDump { return .evident(.collections) }
    if isFollowedByValue { return .evident(.lines) }
    if hasID { return .evident(.document) }
    if memberCount == 0 && isClosed { return .empty }
    // A typed load has no shape to name, so its model's properties vouch for the member it asks for.
    if knowsModel && !parents.isEmpty && !hasUnknownContainer { return .evident(.document) }
    if memberCount > 0 && listCount == memberCount {
      return .likely(.collections, mayBeTables: false)
    }
    let mayBeTables = TableSurvey(start).mayBeTables
    let isAllObjects = memberCount > 0 && objectCount == memberCount
    if isAllObjects && memberCount > 1 && sharedKeys?.isEmpty == false {
      return .likely(.keyed, mayBeTables: mayBeTables)
    }

    let paths = (lists + innerLists).prefix(4).map { wording.setting(path: parents + $0.names) }
    guard !paths.isEmpty || isAllObjects else {
      return .likely(.document, mayBeTables: mayBeTables)
    }
    let advice = wording.advice([
      (paths.isEmpty ? nil : paths.joined(separator: " or "), "to load that list"),
      (isAllObjects ? wording.setting(shape: .keyed) : nil, "to load each member as a document"),
      (mayBeTables ? wording.setting(shape: .tables) : nil, "to load each member as a collection"),
      (wording.setting(shape: .document), "to load the whole as one"),
    ])
    return .ambiguous("this object could be one document or a wrapper around many; \(advice)")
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
