import LarderJSON

/// A compact JSON object that can be edited member by member. Every other byte stays as it was.
package struct ObjectText {
  /// A member's name as it is written, with its colon, and its value; nil once it has been removed.
  private var members: [(name: [UInt8], written: [UInt8], value: [UInt8]?)] = []
  /// Of a repeated name the first counts, but removing it must not uncover another.
  private var positions: [[UInt8]: [Int]] = [:]

  /// Nil for any other value.
  package init?(_ json: [UInt8]) throws {
    guard json.first == .openBrace else { return nil }
    try json.withView { json in
      var reader = JSONReader(json)
      var hasMember = try reader.beginObject()
      while hasMember {
        let start = reader.offset
        let name = try reader.readKey().withBytes(\.array)
        positions[name, default: []].append(members.count)
        members.append(
          (name, json.slice(start, reader.offset).array, try reader.readRawValue().array))
        hasMember = try reader.nextMember()
      }
    }
  }

  init() {}

  package var json: [UInt8] {
    let written = members.compactMap { member in member.value.map { member.written + $0 } }
    return [.openBrace] + written.joined(separator: [.comma]) + [.closeBrace]
  }

  /// A new member goes last.
  package subscript(name: [UInt8]) -> [UInt8]? {
    get { positions[name].flatMap { members[$0[0]].value } }
    set {
      guard let newValue else {
        for position in positions.removeValue(forKey: name) ?? [] { members[position].value = nil }
        return
      }
      if let known = positions[name] {
        members[known[0]].value = newValue
        return
      }
      var written = ByteBuffer()
      name.withView { written.appendJSON(utf8: $0) }
      positions[name] = [members.count]
      members.append((name, written.view.array + [.colon], newValue))
    }
  }

  /// Sets the value at a path, making the objects on the way, or with nil removes it.
  ///
  /// - Returns: False, with nothing changed, if something on the way is not an object.
  mutating func set(_ names: ArraySlice<[UInt8]>, to value: [UInt8]?) throws -> Bool {
    guard let name = names.first else { return false }
    guard names.count > 1 else {
      self[name] = value
      return true
    }
    let found = self[name].flatMap { $0 == RawJSON.null.bytes ? nil : $0 }
    guard found != nil || value != nil else { return true }
    guard var inner = try found.map(ObjectText.init) ?? ObjectText(),
      try inner.set(names.dropFirst(), to: value)
    else { return false }
    self[name] = inner.json
    return true
  }

  /// Applies a JSON merge patch, as RFC 7386 defines it.
  mutating func merge(_ patch: ObjectText) throws {
    for name in patch.names {
      guard let value = patch[name], value != RawJSON.null.bytes else {
        self[name] = nil
        continue
      }
      guard let innerPatch = try ObjectText(value) else {
        self[name] = value
        continue
      }
      var inner = try self[name].flatMap(ObjectText.init) ?? ObjectText()
      try inner.merge(innerPatch)
      self[name] = inner.json
    }
  }

  /// Makes here the changes that lead from one object to another, at any depth but inside arrays.
  package mutating func takeChanges(from old: ObjectText, to new: ObjectText) throws {
    for name in old.names where new[name] == nil { self[name] = nil }
    for name in new.names where new[name] != old[name] {
      guard let before = try old[name].flatMap(ObjectText.init),
        let after = try new[name].flatMap(ObjectText.init),
        var own = try self[name].flatMap(ObjectText.init)
      else {
        self[name] = new[name]
        continue
      }
      try own.takeChanges(from: before, to: after)
      self[name] = own.json
    }
  }

  package var names: [[UInt8]] { members.filter { $0.value != nil }.map(\.name) }
}
