import LarderThreads

/// The text, the options and the spare nodes that one decoding shares. Each thread reuses one.
final class DecodingSource: ThreadCached {
  @exclusivity(unchecked) private(set) var input: ByteView = .empty
  @exclusivity(unchecked) private(set) var options: LarderJSONDecoder = LarderJSONDecoder()
  @exclusivity(unchecked) private(set) var convertsKeys: Bool = false
  /// Whether any strategy changes which types need a `Decoder`, or what they see through it.
  @exclusivity(unchecked) private(set) var hasUnusualOptions: Bool = false
  /// A list, linked through `parent`, of nodes that nothing else refers to.
  @exclusivity(unchecked) private var spare: DecodingNode?
  /// Whether a value has kept a node. Spare nodes would then form a cycle that nobody breaks.
  @exclusivity(unchecked) private var isOnItsOwn: Bool = false
  private var copy: ByteBuffer = ByteBuffer()

  private static let cache: ThreadCache<DecodingSource> = ThreadCache()

  @inline(__always)
  static func decode<Value: Decodable>(
    _ type: Value.Type, from reader: inout JSONReader, options: LarderJSONDecoder
  ) throws -> Value {
    let source = cache.take() ?? DecodingSource()
    source.begin(reader.input, options: options)
    let root = source.node(parent: nil, step: .root, at: reader)
    do {
      let value = try root.run(passing: &reader) { try $0.decode(type) }
      end(root: consume root, of: consume source)
      return value
    } catch {
      end(root: consume root, of: consume source)
      throw error
    }
  }

  @inline(__always)
  private static func end(root: consuming DecodingNode, of source: consuming DecodingSource) {
    // Every node refers to the root, so this asks whether a value has kept any `Decoder`.
    if !isKnownUniquelyReferenced(&root) {
      source.keepCopyOfInput()
    } else if source.hasUnusualOptions || !source.options.userInfo.isEmpty {
      source.dismantle()
    } else {
      source.keep(root)
      cache.put(source)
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

  @inline(__always)
  func node(parent: DecodingNode?, step: consuming PathStep, at reader: JSONReader) -> DecodingNode
  {
    let node = spare.take() ?? DecodingNode(source: self)
    spare = node.parent.take()
    node.begin(parent: parent, step: step, at: reader)
    return node
  }

  /// Takes back a node that nothing else refers to.
  @inline(__always)
  func keep(_ node: consuming DecodingNode) {
    guard !isOnItsOwn else { return }
    node.members.removeAll()
    node.parent = spare.take()
    spare = node
  }

  func dismantle() {
    spare = nil
  }

  /// A value that keeps its `Decoder` must not keep borrowed bytes, such as a mapped page.
  func keepCopyOfInput() {
    copy.append(input)
    input = copy.view
    isOnItsOwn = true
    dismantle()
  }
}
