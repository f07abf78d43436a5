import LarderJSON

/// Finds fields in one valid JSON object, scanning its top level once and only as far as needed.
package final class FieldReader {
  /// Where a top-level member's name (inside its quotes) and value are.
  package struct Member {
    let nameStart: Int
    let nameEnd: Int
    let valueEnd: Int
    var hasEscapes: Bool = false

    /// A member written as `"name":value`, whose name has no escapes.
    @inline(__always)
    package init(nameStart: Int, nameEnd: Int, valueEnd: Int) {
      self.nameStart = nameStart
      self.nameEnd = nameEnd
      self.valueEnd = valueEnd
    }
  }

  @exclusivity(unchecked) package private(set) var json: ByteView = .empty
  /// The members that have been found so far, in order.
  @exclusivity(unchecked) private var members: [Member] = []
  @exclusivity(unchecked) private var scratch: ByteBuffer = ByteBuffer()

  package init() {}

  /// Turns to a compact document.
  @discardableResult
  package func read(_ json: ByteView) -> FieldReader {
    self.json = json
    members.removeAll(keepingCapacity: true)
    return self
  }

  /// Turns to a document whose first members are known, and leaves an old list in `known` to reuse.
  package func read(_ json: ByteView, members known: inout [Member]) {
    self.json = json
    swap(&members, &known)
  }

  /// The field as a read sees it: its default applied, and `null` if it is missing.
  ///
  /// The view lasts until the next call.
  @inline(__always)
  package func value(of field: Field) -> ByteView {
    guard field.isPlainMember else { return valueOrDefault(of: field) }
    return field.names[0].withView { member(named: $0) } ?? ByteView("null")
  }

  /// A copy of one field's value. A view of a default or of a gathered array would die with its reader.
  static func value(of field: Field, in json: ByteView) -> [UInt8] {
    withExtendedLifetime(FieldReader()) { $0.read(json).value(of: field).array }
  }

  private func valueOrDefault(of field: Field) -> ByteView {
    let found = storedValue(of: field)
    guard let fallback = field.rule.default, field.takesDefault(for: found) else {
      return found ?? ByteView("null")
    }
    scratch.truncate()
    scratch.append(fallback.bytes)
    return scratch.view
  }

  /// Whether a read would take the field's default.
  package func lacks(_ field: Field) -> Bool {
    field.takesDefault(for: storedValue(of: field))
  }

  /// The field's text, or nil if it is missing. A path through arrays gives an array of what it finds.
  package func storedValue(of field: Field) -> ByteView? {
    guard let top = field.names[0].withView({ member(named: $0) }) else { return nil }
    guard field.names.count > 1 else { return top }
    var reader = JSONReader(top)
    for level in 1..<field.names.count {
      if reader.kind == .array {
        scratch.truncate()
        scratch.append(.openBracket)
        try? Self.gather(field.names[level...], from: &reader, into: &scratch)
        if scratch.count > 1 { scratch.truncate(to: scratch.count - 1) }
        scratch.append(.closeBracket)
        return scratch.view
      }
      guard field.names[level].withView({ try? reader.findMember($0) }) == true else { return nil }
    }
    return try? reader.readRawValue()
  }

  private func member(named name: ByteView) -> ByteView? {
    let json = json
    @inline(__always) func value(of member: Member) -> ByteView? {
      let isNamed =
        member.hasEscapes
        ? hasEscapedName(member, name) : json.slice(member.nameStart, member.nameEnd).equals(name)
      return isNamed ? json.slice(member.nameEnd &+ 2, member.valueEnd) : nil
    }
    var end = 0
    for position in 0..<members.count {
      let member = members[position]
      if let found = value(of: member) { return found }
      end = member.valueEnd
    }
    while let member = Self.member(of: json, at: end &+ 1) {
      if members.capacity == 0 { members.reserveCapacity(16) }
      members.append(member)
      if let found = value(of: member) { return found }
      end = member.valueEnd
    }
    return nil
  }

  @inline(never)
  private func hasEscapedName(_ member: Member, _ name: ByteView) -> Bool {
    var key = JSONReader(json, at: member.nameStart - 1)
    return (try? key.readKey().equals(name)) == true
  }

  @inline(__always)
  private static func member(of json: ByteView, at offset: Int) -> Member? {
    var reader = JSONReader(json, at: offset)
    guard reader.current == .quote, let name = try? reader.readKey(),
      (try? reader.skipValue()) != nil
    else { return nil }
    var member = Member(
      nameStart: offset &+ 1, nameEnd: offset &+ 1 &+ name.text.count, valueEnd: reader.offset)
    member.hasEscapes = name.hasEscapes
    return member
  }

  /// Appends each value at `names`, with a comma after it, looking inside every array on the way.
  private static func gather(
    _ names: ArraySlice<[UInt8]>, from reader: inout JSONReader, into output: inout ByteBuffer
  ) throws {
    if reader.kind == .array {
      var hasElement = try reader.beginArray()
      while hasElement {
        try gather(names, from: &reader, into: &output)
        hasElement = try reader.nextElement()
      }
    } else if let name = names.first {
      var inner = reader
      try reader.skipValue()
      guard inner.kind == .object, try name.withView({ try inner.findMember($0) }) else { return }
      try gather(names.dropFirst(), from: &inner, into: &output)
    } else {
      output.append(try reader.readRawValue())
      output.append(.comma)
    }
  }
}

extension Field {
  fileprivate func takesDefault(for stored: ByteView?) -> Bool {
    stored.map { $0[0] == UInt8(ascii: "n") && rule.nullIsDefault == true } ?? true
  }
}
