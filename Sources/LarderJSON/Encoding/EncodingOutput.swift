import LarderPlatform

/// The bytes, the options and the spare nodes that one encoding shares. Each thread reuses one.
final class EncodingOutput: ThreadCached {
  @exclusivity(unchecked) var bytes: ByteBuffer = ByteBuffer()
  private(set) var options: LarderJSONEncoder = LarderJSONEncoder()
  private(set) var convertsKeys: Bool = false
  private(set) var sortsKeys: Bool = false
  var notedType: Any.Type?
  @exclusivity(unchecked) private var nodes: NodePool<EncodingNode>

  private static let cache: ThreadCache<EncodingOutput> = ThreadCache()
  private static var largestKeptBuffer: Int { 1 << 20 }

  /// Whoever asks for `keepsNodes` must call `dismantle`, as spare nodes refer to their output.
  init(keepsNodes: Bool) {
    nodes = NodePool(isOpen: keepsNodes)
  }

  @inline(__always)
  static func with<Result>(
    options: LarderJSONEncoder, _ body: (EncodingOutput) throws -> Result
  ) throws -> Result {
    let output = cache.take() ?? EncodingOutput(keepsNodes: true)
    output.begin(options: options)
    defer {
      if output.nodes.isOpen && output.bytes.capacity <= largestKeptBuffer
        && options.userInfo.isEmpty
      {
        output.bytes.truncate()
        cache.put(output)
      } else {
        output.dismantle()
      }
    }
    return try body(output)
  }

  @inline(__always)
  func begin(options: LarderJSONEncoder) {
    self.options = options
    notedType = nil
    sortsKeys = options.outputFormatting.contains(.sortedKeys)
    if case .useDefaultKeys = options.keyEncodingStrategy {
      convertsKeys = false
    } else {
      convertsKeys = true
    }
  }

  @inline(__always)
  func encodeRoot(_ value: some Encodable, depth: Int) throws {
    // After an error, or if a value has kept its `Encoder`, this output is not used again.
    var isReusable = false
    defer { if !isReusable { dismantle() } }
    isReusable = try finish(lendNode(parent: nil, step: .root, depth: depth)) { root in
      try root.encode(value)
      guard root.shape != .nothing || depth > 0 else {
        throw root.invalid(value, "the top-level \(type(of: value)) encoded nothing")
      }
    }
  }

  /// A node for `finish`.
  @inline(__always)
  func lendNode(parent: EncodingNode?, step: PathStep, depth: Int) -> Unmanaged<EncodingNode> {
    let node = nodes.lend(under: parent) { EncodingNode(output: self) }
    node._withUnsafeGuaranteedRef { $0.begin(step: step, depth: depth) }
    return node
  }

  /// Writes a lent node's value with `body`, and ends the loan. False if a value has kept the node.
  @inline(__always) @discardableResult
  func finish(_ node: Unmanaged<EncodingNode>, after body: (EncodingNode) throws -> Void) throws
    -> Bool
  {
    do {
      try node._withUnsafeGuaranteedRef { try $0.finish(after: body) }
    } catch {
      NodePool.giveUp(node)
      throw error
    }
    return nodes.takeBack(node)
  }

  func dismantle() {
    nodes.close()
  }
}
