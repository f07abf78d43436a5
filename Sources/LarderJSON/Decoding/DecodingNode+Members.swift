/// An object's members by name, for keys that are escaped, not ASCII, or converted by a strategy.
final class NamedMembers {
  var names: [String] = []
  var valueStarts: [String: Int] = [:]
}

extension DecodingNode {
  /// Where the value of the first member named `name` starts.
  ///
  /// When keys are asked for in the order of the text, the next member is the answer.
  @inline(__always)
  func valueStart(named name: String) throws -> Int? {
    if let name = ShortText(name), progress == .afterValue || progress == .notBegun, !convertsKeys,
      !members.mayContain(name)
    {
      let next = reader.byte(at: frontier)
      // An optional that was left out at the end.
      if next == .closeBrace && progress == .afterValue { return nil }
      var rest = innerReader(at: frontier &+ 1)
      if next == (progress == .notBegun ? .openBrace : .comma), members.hasRoom, name.isPlain,
        rest.passPlainKey(name)
      {
        members.append(name, endingBefore: rest.offset)
        progress = .atValue
        frontier = rest.offset
        return frontier
      }
    }
    return try findValue(named: name)
  }

  @inline(never)
  private func findValue(named name: String) throws -> Int? {
    do throws(JSONReadError) {
      if namedMembers == nil && !convertsKeys {
        // An object that was passed as a whole has not listed its members.
        if progress == .complete && members.count == 0 { (progress, frontier) = (.notBegun, start) }
        if let start = try search(name) { return start }
        if namedMembers == nil { return nil }
      }
      return try readNamedMembers().valueStarts[name]
    } catch {
      throw decodingError(error, decoding: Any.self)
    }
  }

  /// Records that the value at `start` is valid up to `end`, so that it is not scanned again.
  func didRead(valueAt start: Int, upTo end: Int) {
    guard progress == .atValue && frontier == start else { return }
    progress = .afterValue
    frontier = end
  }

  @inline(__always)
  private func search(_ name: String) throws(JSONReadError) -> Int? {
    let input = source.input
    guard let short = ShortText(name) else {
      return try name.withView { name in
        Result { () throws(JSONReadError) in
          try search(knownAt: members.position(of: name, in: input)) { $0.equals(name) }
        }
      }.get()
    }
    return try search(knownAt: members.position(of: short, in: input)) { key in
      key.count == short.count
        && short.isPrefix(of: ByteBlock(input, paddedAt: key.base - input.base))
    }
  }

  @inline(__always)
  private func search(knownAt position: Int?, orFor matches: (ByteView) -> Bool)
    throws(JSONReadError) -> Int?
  {
    if let position { return members[position].valueStart }
    while let key = try nextMember() {
      guard namedMembers == nil else { return nil }
      if matches(key) { return frontier }
    }
    return nil
  }

  /// Moves the frontier to the next member's value and returns its key.
  func nextMember() throws(JSONReadError) -> ByteView? {
    var rest = progress == .notBegun ? reader : innerReader(at: frontier)
    let hasMember: Bool
    switch progress {
    case .complete: return nil
    case .notBegun: hasMember = try rest.beginObject()
    case .atValue, .afterValue:
      if progress == .atValue { try rest.skipValue() }
      hasMember = try rest.nextMember()
    }
    guard hasMember else {
      complete(at: rest.offset)
      return nil
    }
    let keyStart = rest.offset &+ 1
    let key = try rest.readKey()
    guard key.isASCII && !key.hasEscapes else {
      _ = try readNamedMembers()
      return nil
    }
    members.append(
      .init(keyStart: keyStart, keyEnd: keyStart &+ key.text.count, valueStart: rest.offset),
      in: rest.input)
    progress = .atValue
    frontier = rest.offset
    return key.text
  }

  @inline(never)
  func readNamedMembers() throws(JSONReadError) -> NamedMembers {
    if let namedMembers { return namedMembers }
    let found = NamedMembers()
    var rest = reader
    var hasMember = try rest.beginObject()
    while hasMember {
      let name = converted(try rest.readKey().string)
      if found.valueStarts[name] == nil {
        found.valueStarts[name] = rest.offset
        found.names.append(name)
      }
      try rest.skipValue()
      hasMember = try rest.nextMember()
    }
    namedMembers = found
    complete(at: rest.offset)
    return found
  }

  private func converted(_ name: String) -> String {
    guard convertsKeys else { return name }
    return switch source.options.keyDecodingStrategy {
    case .useDefaultKeys: name
    case .convertFromSnakeCase: name.convertedFromSnakeCase
    case .custom(let convert): convert(codingPath + [PathKey(stringValue: name)]).stringValue
    }
  }
}
