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
  private var scratch: ByteBuffer = ByteBuffer()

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
    return member(named: field.firstName.view) ?? ByteView("null")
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
    guard let top = member(named: field.firstName.view) else { return nil }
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

  /// Where a top-level member's value is in the document; nil if it is missing, or the field is deeper.
  package func extent(of field: Field) -> Range<Int>? {
    guard field.names.count == 1 else { return nil }
    return find(field.firstName.view).map { $0.nameEnd &+ 2..<$0.valueEnd }
  }

  /// The name of the one top-level member whose value is all that is different in another valid document.
  func onlyMember(thatDiffersIn other: ByteView) -> ByteView? {
    let shared = json.lengthOfPrefix(sharedWith: other)
    guard let member = firstMember(where: { $0.valueEnd >= shared }), !member.hasEscapes,
      member.nameEnd &+ 2 <= shared
    else { return nil }
    var reader = JSONReader(other, at: member.nameEnd &+ 2)
    guard (try? reader.skipValue()) != nil,
      other.slice(reader.offset, other.count).equals(json.slice(member.valueEnd, json.count))
    else { return nil }
    return json.slice(member.nameStart, member.nameEnd)
  }

  private func member(named name: ByteView) -> ByteView? {
    find(name).map { json.slice($0.nameEnd &+ 2, $0.valueEnd) }
  }

  @inline(__always)
  private func find(_ name: ByteView) -> Member? {
    let json = json
    return firstMember {
      $0.hasEscapes ? hasEscapedName($0, name) : json.slice($0.nameStart, $0.nameEnd).equals(name)
    }
  }

  private func firstMember(where isSought: (Member) -> Bool) -> Member? {
    var end = 0
    for position in 0..<members.count {
      let member = members[position]
      if isSought(member) { return member }
      end = member.valueEnd
    }
    while let member = scanMember(at: end &+ 1) {
      if isSought(member) { return member }
      end = member.valueEnd
    }
    return nil
  }

  @inline(never)
  private func scanMember(at offset: Int) -> Member? {
    guard let member = Self.member(of: json, at: offset) else { return nil }
    if members.capacity == 0 { members.reserveCapacity(16) }
    members.append(member)
    return member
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

extension ByteView {
  /// The value of a compact document's last member, if that is this field and a number. It reads only the end.
  package func lastMember(ifNumberOf field: Field) -> ByteView? {
    var start = count - 1
    while start > 0, self[start - 1].isDigit || self[start - 1] == .point { start -= 1 }
    let name = field.firstName.view
    let comma = start - name.count - 4
    // A quote that follows a comma and comes before a name cannot be inside a string.
    guard start < count - 1, comma > 0, slice(comma, comma + 2).equals(ByteView(#",""#)),
      slice(comma + 2, start - 2).equals(name), slice(start - 2, start).equals(ByteView(#"":"#))
    else { return nil }
    return slice(start, count - 1)
  }
}
