/// The `Encoder` for one JSON value, which it writes straight to the end of its output.
///
/// A nested container or a super encoder may be written to at any time, so each is a detached
/// node with an output of its own, which is put in its place when this node finishes.
final class EncodingNode: Encoder, PooledNode {
  enum Shape { case nothing, value, array, object }

  let output: EncodingOutput
  var link: NodeLink<EncodingNode> = NodeLink()
  private(set) var start: Int = 0
  private(set) var depth: Int = 0
  @exclusivity(unchecked) private var step: PathStep = .root

  var shape: Shape = .nothing
  /// False while a child is writing, and after `finish`.
  var ownsEndOfOutput: Bool = true
  var convertsKeys: Bool = false
  var elementCount: Int = 0
  @exclusivity(unchecked) var members: MemberTable = MemberTable()
  /// Whether `finish` has more to do than close a bracket.
  var needsRewrite: Bool = false
  /// Detached nodes by the offset in the output where each belongs.
  var detached: [Int: EncodingNode]?
  @exclusivity(unchecked) private var containers: ContainerCache = ContainerCache()
  /// A fault met in a method that cannot throw.
  var fault: (any Error)?

  init(output: EncodingOutput) {
    self.output = output
  }

  /// The node must be new, or have finished without an error.
  @inline(__always)
  func begin(step: consuming PathStep, depth: Int) {
    self.step = step
    self.depth = depth
    start = output.bytes.count
    shape = .nothing
    ownsEndOfOutput = true
    convertsKeys = output.convertsKeys
    elementCount = 0
    needsRewrite = false
  }

  @inline(__always)
  func clear() { members.removeAll() }

  var codingPath: [any CodingKey] {
    sequence(first: self, next: \.link.parent).reversed().flatMap(\.step.codingKeys)
  }

  var userInfo: [CodingUserInfoKey: Any] { output.options.userInfo }

  func container<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedEncodingContainer<Key> {
    guard begin(.object) else { return refuseContainer().makeContainer(isLent: false) }
    guard containers.canLend else { return makeContainer(isLent: false) }
    return containers.lend(for: type) { makeContainer(isLent: true) }
  }

  @inline(never)
  private func makeContainer<Key>(isLent: Bool) -> KeyedEncodingContainer<Key> {
    KeyedEncodingContainer(
      ObjectEncodingContainer<Key>(reference: .passUnretained(self), owner: isLent ? nil : self))
  }

  func unkeyedContainer() -> any UnkeyedEncodingContainer {
    ArrayEncodingContainer(node: begin(.array) ? self : refuseContainer())
  }

  func singleValueContainer() -> any SingleValueEncodingContainer { self }

  /// Makes this node an array or an object; false if it cannot be one.
  @inline(__always)
  private func begin(_ wanted: Shape) -> Bool {
    if shape == .nothing && ownsEndOfOutput && Nesting.allows(depth) {
      shape = wanted
      output.bytes.append(wanted == .object ? .openBrace : .openBracket)
    }
    return shape == wanted
  }

  @inline(never)
  private func refuseContainer() -> EncodingNode {
    let isTooDeep = shape == .nothing && ownsEndOfOutput
    let error = invalid(
      self,
      isTooDeep ? JSONWriteError.tooDeep.message : "two kinds of value were encoded in one place")
    fault = error
    let discarded = detachedChild(.root)
    discarded.fault = error
    discarded.ownsEndOfOutput = false
    return discarded
  }

  func detachedChild(_ step: PathStep) -> EncodingNode {
    let own = EncodingOutput(keepsNodes: false)
    own.begin(options: output.options)
    return NodePool.giveUp(own.lendNode(parent: self, step: step, depth: depth + 1))
  }

  /// Runs `body` and closes the value. If either throws, the node's bytes are taken back.
  @inline(__always)
  func finish(after body: (EncodingNode) throws -> Void) throws {
    containers.open()
    defer {
      ownsEndOfOutput = false
      containers.close(owner: self)
    }
    do {
      try body(self)
      if let fault { throw fault }
      if needsRewrite || (shape == .object && output.sortsKeys) {
        try rewrite()
      }
      switch shape {
      case .nothing: output.bytes.append(literal: "{}")
      case .value: break
      case .array: output.bytes.append(.closeBracket)
      case .object: output.bytes.append(.closeBrace)
      }
    } catch {
      discardContents()
      throw error
    }
  }

  /// Also breaks the cycles between this node and its detached ones.
  func discardContents() {
    output.bytes.truncate(to: start)
    shape = .nothing
    elementCount = 0
    members.removeAll()
    for node in (detached.take() ?? [:]).values { node.discardContents() }
    needsRewrite = false
  }

  @inline(never)
  func invalid(_ value: Any, _ message: String, at step: PathStep = .root) -> EncodingError {
    .invalidValue(value, .init(codingPath: codingPath + step.codingKeys, debugDescription: message))
  }
}

extension EncodingNode: SingleValueEncodingContainer {
  func encodeNil() throws {
    try encode(RawJSON.null)
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  func encode<Value: Encodable>(_ value: Value) throws {
    guard shape == .nothing && ownsEndOfOutput else {
      throw invalid(value, "two values were encoded in one place")
    }
    do {
      if try writeKnown(value, depth: depth, at: { .root }) {
        shape = .value
      } else {
        try runEncoding(of: value)
      }
    } catch {
      discardContents()
      throw error
    }
  }
}
