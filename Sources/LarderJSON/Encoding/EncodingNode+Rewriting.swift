extension EncodingNode {
  /// Writes the contents again with detached nodes in place, replaced members gone and, if asked,
  /// keys sorted.
  @inline(never)
  func rewrite() throws {
    for node in (detached ?? [:]).values { try node.finish { _ in } }
    let written = output.bytes.view
    var contents = ByteBuffer()
    if shape == .array {
      var copied = start + 1
      for (offset, node) in (detached ?? [:]).sorted(by: { $0.key < $1.key }) {
        contents.append(written.slice(copied, offset))
        contents.append(node.output.bytes.view)
        copied = offset
      }
      contents.append(written.slice(copied, written.count))
    } else {
      func key(_ position: Int) -> ByteView {
        written.slice(members[position].keyStart, members[position].keyEnd)
      }
      var positions = (0..<members.count).filter { !members[$0].isReplaced }
      if output.sortsKeys { positions.sort { key($0).compare(key($1)) < 0 } }
      for position in positions {
        let member = members[position]
        if contents.count > 0 { contents.append(.comma) }
        contents.append(written.slice(member.keyStart - 1, member.valueStart))
        contents.append(
          detached?[member.valueStart]?.output.bytes.view
            ?? valueOfMember(at: position, lastEndingAt: written.count))
      }
    }
    output.bytes.truncate(to: start + 1)
    output.bytes.append(contents.view)
    detached = nil
  }
}
