import LarderThreads

/// The bytes, the options and the spare nodes that one encoding shares. Each thread reuses one.
final class EncodingOutput: ThreadCached {
  @exclusivity(unchecked) var bytes: ByteBuffer = ByteBuffer()
  @exclusivity(unchecked) private(set) var options: LarderJSONEncoder = LarderJSONEncoder()
  @exclusivity(unchecked) private(set) var convertsKeys: Bool = false
  @exclusivity(unchecked) private(set) var sortsKeys: Bool = false
  /// A list, linked through `parent`, of nodes that nothing else refers to.
  @exclusivity(unchecked) private var spare: EncodingNode?
  /// Whether somebody will break the cycle that spare nodes form.
  @exclusivity(unchecked) private var keepsNodes: Bool = false

  private static let cache: ThreadCache<EncodingOutput> = ThreadCache()
  private static var largestKeptBuffer: Int { 1 << 20 }

  @inline(__always)
  static func with<Result>(
    options: LarderJSONEncoder, _ body: (EncodingOutput) throws -> Result
  ) throws -> Result {
    let output = cache.take() ?? EncodingOutput()
    output.begin(options: options, keepsNodes: true)
    defer {
      if output.keepsNodes && output.bytes.capacity <= largestKeptBuffer && options.userInfo.isEmpty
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
  func begin(options: LarderJSONEncoder, keepsNodes: Bool) {
    self.options = options
    self.keepsNodes = keepsNodes
    sortsKeys = options.outputFormatting.contains(.sortedKeys)
    if case .useDefaultKeys = options.keyEncodingStrategy {
      convertsKeys = false
    } else {
      convertsKeys = true
    }
  }

  @inline(__always)
  func encodeRoot(_ value: some Encodable, depth: Int) throws {
    var root = node(parent: nil, step: .root, depth: depth)
    // After an error, or if a value has kept its `Encoder`, this output is not used again.
    var isReusable = false
    defer { keepsNodes = isReusable }
    try root.finish { root in
      try root.encode(value)
      guard root.shape != .nothing || depth > 0 else {
        throw root.invalid(value, "the top-level \(type(of: value)) encoded nothing")
      }
    }
    isReusable = isKnownUniquelyReferenced(&root)
    if isReusable { keep(root) }
  }

  @inline(__always)
  func node(parent: EncodingNode?, step: consuming PathStep, depth: Int) -> EncodingNode {
    let node = spare.take() ?? EncodingNode(output: self)
    spare = node.parent.take()
    node.begin(parent: parent, step: step, depth: depth)
    return node
  }

  /// Takes back a finished node that nothing else refers to.
  @inline(__always)
  func keep(_ node: consuming EncodingNode) {
    guard keepsNodes else { return }
    node.members.removeAll()
    node.parent = spare.take()
    spare = node
  }

  func dismantle() {
    keepsNodes = false
    spare = nil
  }
}
