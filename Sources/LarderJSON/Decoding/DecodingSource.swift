import LarderPlatform

/// The text, the options and the spare nodes that one decoding shares. Each thread reuses one.
final class DecodingSource: ThreadCached {
  private(set) var input: ByteView = .empty
  private(set) var options: LarderJSONDecoder = LarderJSONDecoder()
  private(set) var convertsKeys: Bool = false
  /// Whether any strategy changes which types need a `Decoder`, or what they see through it.
  private(set) var hasUnusualOptions: Bool = false
  @exclusivity(unchecked) var nodes: NodePool<DecodingNode> = NodePool(isOpen: true)
  @exclusivity(unchecked) var collectionTypes: CollectionTypes = CollectionTypes()
  private var copy: ByteBuffer = ByteBuffer()

  private static let cache: ThreadCache<DecodingSource> = ThreadCache()

  @inline(__always)
  static func decode<Value: Decodable>(
    _ type: Value.Type, from reader: inout JSONReader, options: LarderJSONDecoder
  ) throws -> Value {
    let source = cache.take() ?? DecodingSource()
    source.begin(reader.input, options: options)
    let root = source.lendNode(parent: nil, step: .root, at: reader)
    defer {
      if !source.nodes.takeBack(root) {
        source.keepCopyOfInput()
      } else if source.hasUnusualOptions || !options.userInfo.isEmpty {
        source.dismantle()
      } else {
        cache.put(source)
      }
    }
    return try root._withUnsafeGuaranteedRef { root in
      try root.run(passing: &reader) { try $0.decode(type) }
    }
  }

  @inline(__always)
  func begin(_ input: ByteView, options: LarderJSONDecoder) {
    self.input = input
    self.options = options
    if case .useDefaultKeys = options.keyDecodingStrategy {
      convertsKeys = false
    } else {
      convertsKeys = true
    }
    if case .custom = options.dateDecodingStrategy {
      hasUnusualOptions = true
    } else if case .base64 = options.dataDecodingStrategy {
      hasUnusualOptions = convertsKeys
    } else {
      hasUnusualOptions = true
    }
  }

  /// A node for one call, after which the caller hands it back to `nodes`.
  @inline(__always)
  func lendNode(parent: DecodingNode?, step: PathStep, at reader: JSONReader)
    -> Unmanaged<DecodingNode>
  {
    let node = nodes.lend(under: parent) { DecodingNode(source: self) }
    node._withUnsafeGuaranteedRef { $0.begin(step: step, at: reader) }
    return node
  }

  /// A node that lives as long as anything refers to it.
  func node(parent: DecodingNode?, step: PathStep, at reader: JSONReader) -> DecodingNode {
    NodePool.giveUp(lendNode(parent: parent, step: step, at: reader))
  }

  func dismantle() {
    nodes.close()
  }

  /// A value that keeps its `Decoder` must not keep borrowed bytes, such as a mapped page.
  func keepCopyOfInput() {
    copy.append(input)
    input = copy.view
    dismantle()
  }
}
