import LarderPlatform

/// The JSON of a relationship's field. The commonest, one id in its usual spelling, needs no allocation.
enum StoredIDs {
  case integer(Int)
  case uuid(DocumentKey)
  case json([UInt8])

  init(_ json: ByteView) {
    if let integer = json.smallPositiveInteger {
      self = .integer(integer)
    } else if json.count == 38, json[0] == .quote, let uuid = DocumentKey(text: json.slice(1, 37)),
      json.allSatisfy({ $0 < UInt8(ascii: "a") })
    {
      self = .uuid(uuid)
    } else {
      self = .json(json.array)
    }
  }

  init(of members: [any ClassModel], isToMany: Bool) {
    var writer = _Writer()
    writer.append(idsOf: members, isToMany: isToMany)
    self.init(writer.bytes.view)
  }

  /// Joins the JSON of each id.
  init(joining ids: [[UInt8]], isToMany: Bool) {
    self = .json(
      isToMany
        ? [.openBracket] + ids.joined(separator: [.comma]) + [.closeBracket]
        : ids.first ?? RawJSON.null.bytes)
  }

  /// About the size of a short list of UUIDs.
  static var shortSize: Int { Relation.shortCount * 40 }

  var isLong: Bool { if case .json(let json) = self { json.count > Self.shortSize } else { false } }

  var isNull: Bool { if case .json(let json) = self { json == RawJSON.null.bytes } else { false } }

  var ids: [DocumentID] {
    switch self {
    case .integer(let integer): [.integer(Int128(integer))]
    case .uuid(let uuid): [.uuid(uuid)]
    case .json(let json): json.withView(\.linkedIDs)
    }
  }

  var bytes: [UInt8] {
    var json = ByteBuffer()
    append(to: &json)
    return json.view.array
  }

  func append(to output: inout ByteBuffer) {
    switch self {
    case .integer(let integer): output.appendJSON(integer)
    case .uuid(let key): output.appendJSON(key.uuid)
    case .json(let json): output.append(json)
    }
  }
}

extension _Writer {
  mutating func append(idsOf members: [any ClassModel], isToMany: Bool) {
    guard isToMany else {
      return members.first?.appendID(to: &bytes) ?? bytes.append(literal: "null")
    }
    bytes.append(.openBracket)
    for position in members.indices {
      if position > 0 { bytes.append(.comma) }
      members[position].appendID(to: &bytes)
    }
    bytes.append(.closeBracket)
  }
}

extension Model {
  fileprivate func appendID(to output: inout ByteBuffer) {
    if ID.self == Int.self {
      output.appendJSON(sameType(id) as Int)
    } else if ID.self == UUID.self {
      output.appendJSON(sameType(id) as UUID)
    } else {
      output.append(id.json)
    }
  }
}

extension ModelID {
  /// Every kind of id can be written.
  var json: [UInt8] { (try? storedJSON(of: self)) ?? [] }
}
