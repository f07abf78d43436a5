extension EncodingNode {
  @inline(__always)
  func encodeElement<Value: Encodable>(_ value: Value) throws {
    guard ownsEndOfOutput else { throw outOfTurn() }
    let mark = output.bytes.count
    if elementCount > 0 { output.bytes.append(.comma) }
    try encodeChild(value, undoingTo: mark) { .index(elementCount) }
    elementCount &+= 1
  }

  func encodeMember<Value: Encodable>(_ value: Value, named name: String, step: () -> PathStep)
    throws
  {
    guard ownsEndOfOutput else { throw outOfTurn() }
    let mark = output.bytes.count
    if let short = ShortText(name), !convertsKeys, appendNewKey(short) {
      let valueStart = output.bytes.count
      try encodeChild(value, undoingTo: mark, at: step)
      members.append(short, endingBefore: valueStart)
    } else {
      try encodeMemberInGeneral(value, named: name, step: step)
    }
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  private func encodeMemberInGeneral(
    _ value: some Encodable, named name: String, step: () -> PathStep
  ) throws {
    let mark = output.bytes.count
    let member = appendKey(convertsKeys ? converted(name, step()) : name)
    try encodeChild(value, undoingTo: mark, at: step)
    record(member)
  }

  /// Reserves the next element for a node that is written later.
  func detachElement() -> EncodingNode {
    let node = detachedChild(.index(elementCount))
    guard ownsEndOfOutput else { return refusing(node) }
    if elementCount > 0 { output.bytes.append(.comma) }
    elementCount += 1
    detach(node, at: output.bytes.count)
    return node
  }

  /// Reserves a member for a node that is written later. If the key already has a container of
  /// the shape `continuing`, the node adds to that one.
  func detachMember(_ step: PathStep, continuing shape: Shape? = nil) -> EncodingNode {
    let node = detachedChild(step)
    guard ownsEndOfOutput, let name = step.codingKeys.last?.stringValue else {
      return refusing(node)
    }
    let mark = output.bytes.count
    let member = appendKey(convertsKeys ? converted(name, step) : name)
    let key = output.bytes.view.slice(member.keyStart, member.keyEnd)
    if let shape, let position = members.position(of: key, in: output.bytes.view) {
      if let earlier = detached?[members[position].valueStart], earlier.shape == shape {
        output.bytes.truncate(to: mark)
        return earlier
      }
      node.adopt(valueOfMember(at: position, lastEndingAt: mark), as: shape)
    }
    record(member)
    detach(node, at: member.valueStart)
    return node
  }

  /// The bytes written for a member's value, which are none if it is detached.
  func valueOfMember(at position: Int, lastEndingAt end: Int) -> ByteView {
    // A comma and a quote lie between one value and the next key.
    let valueEnd = position + 1 < members.count ? members[position + 1].keyStart - 2 : end
    return output.bytes.view.slice(members[position].valueStart, valueEnd)
  }

  /// False, with nothing written, if the key needs an escape or may be in use.
  @inline(__always)
  private func appendNewKey(_ name: ShortText) -> Bool {
    guard name.isPlain && members.hasRoom && !members.mayContain(name) else { return false }
    if members.count > 0 { output.bytes.append(.comma) }
    output.bytes.appendJSON(plain: name)
    output.bytes.append(.colon)
    return true
  }

  private func appendKey(_ name: String) -> MemberTable.Member {
    if members.count > 0 { output.bytes.append(.comma) }
    let keyStart = output.bytes.count &+ 1
    output.bytes.appendJSON(name)
    output.bytes.append(.colon)
    let valueStart = output.bytes.count
    return MemberTable.Member(keyStart: keyStart, keyEnd: valueStart &- 2, valueStart: valueStart)
  }

  /// As in Foundation, the last value encoded for a key is the one that stays.
  private func record(_ member: MemberTable.Member) {
    let bytes = output.bytes.view
    if let earlier = members.position(of: bytes.slice(member.keyStart, member.keyEnd), in: bytes) {
      members[earlier].isReplaced = true
      needsRewrite = true
    }
    members.append(member, in: bytes)
  }

  @inline(__always)
  private func encodeChild<Value: Encodable>(
    _ value: Value, undoingTo mark: Int, at step: () -> PathStep
  ) throws {
    do {
      if try writeKnown(value, depth: depth &+ 1, at: step) { return }
      let child = output.lendNode(parent: self, step: step(), depth: depth &+ 1)
      ownsEndOfOutput = false
      defer { ownsEndOfOutput = true }
      try output.finish(child) { try $0.runEncoding(of: value) }
    } catch {
      output.bytes.truncate(to: mark)
      throw error
    }
  }

  /// Reopens a container that was encoded as a whole value.
  private func adopt(_ value: ByteView, as shape: Shape) {
    guard value.first == (shape == .object ? .openBrace : .openBracket) else { return }
    self.shape = shape
    output.bytes.append(value.slice(0, value.count - 1))
    // The encoder wrote these bytes, so reading them cannot fail.
    var reader = JSONReader(value)
    var hasMore = try? shape == .object ? reader.beginObject() : reader.beginArray()
    while hasMore == true {
      let keyStart = reader.offset + 1
      if shape == .object, (try? reader.readKey()) != nil {
        record(.init(keyStart: keyStart, keyEnd: reader.offset - 2, valueStart: reader.offset))
      }
      elementCount += 1
      try? reader.skipValue()
      hasMore = try? shape == .object ? reader.nextMember() : reader.nextElement()
    }
  }

  private func converted(_ name: String, _ step: PathStep) -> String {
    switch output.options.keyEncodingStrategy {
    case .useDefaultKeys: name
    case .convertToSnakeCase: name.convertedToSnakeCase
    case .custom(let convert): convert(codingPath + step.codingKeys).stringValue
    }
  }

  private func detach(_ node: EncodingNode, at offset: Int) {
    if detached == nil { detached = [:] }
    detached?[offset] = node
    needsRewrite = true
  }

  /// A container cannot take values while one of its own values is being encoded, or afterwards.
  @inline(never)
  private func outOfTurn() -> any Error {
    fault ?? invalid(self, "a container was written to from inside one of its own values")
  }

  private func refusing(_ node: EncodingNode) -> EncodingNode {
    fault = outOfTurn()
    node.fault = fault
    node.ownsEndOfOutput = false
    return node
  }
}
