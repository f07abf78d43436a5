/// A `Decoder` or an `Encoder` for one value, which a `NodePool` can use again.
protocol PooledNode: AnyObject, SendableMetatype {
  var link: NodeLink<Self> { get set }

  /// Forgets the last value.
  func clear()
}

/// Leads from a node to its parent, or from a spare node to the next.
struct NodeLink<Node: AnyObject> {
  fileprivate var next: Unmanaged<Node>?
  /// The parent again, once the node may outlive the call that it was made for.
  fileprivate var held: Node?

  var parent: Node? { next?.takeUnretainedValue() }
}

/// The nodes that one decoding or encoding has finished with.
///
/// Reference counting would cost more than reading a small value does, so a node is lent for one
/// call with no count on its parent. Spare nodes refer to the pool's owner, which must `close` it.
///
/// Invariant: a spare or lent node has one unbalanced retain. Each `lend` is matched by one
/// `takeBack` or `giveUp`, and the caller keeps the parent alive until then.
struct NodePool<Node: PooledNode>: ~Copyable {
  private var spare: Unmanaged<Node>?
  private(set) var isOpen: Bool

  init(isOpen: Bool) {
    self.isOpen = isOpen
  }

  @inline(__always)
  mutating func lend(under parent: Node?, orMake make: () -> Node) -> Unmanaged<Node> {
    let node = spare ?? .passRetained(make())
    node._withUnsafeGuaranteedRef {
      spare = $0.link.next
      $0.link.next = parent.map(Unmanaged.passUnretained)
    }
    return node
  }

  /// Ends a loan. False if a value has kept the node, or any node below it.
  @inline(__always) @discardableResult
  mutating func takeBack(_ node: Unmanaged<Node>) -> Bool {
    var reference = node
    let isFree = withUnsafeMutablePointer(to: &reference) { isUnique(at: $0) }
    guard isFree && isOpen else {
      Self.giveUp(node)
      return isFree
    }
    node._withUnsafeGuaranteedRef {
      $0.clear()
      $0.link.next = spare
    }
    spare = node
    return true
  }

  /// Ends a loan by making the node an ordinary object, which keeps its parent alive.
  @inline(never) @discardableResult
  static func giveUp(_ node: Unmanaged<Node>) -> Node {
    let node = node.takeRetainedValue()
    node.link.held = node.link.parent
    return node
  }

  /// Lets the spare nodes go, and keeps no more.
  mutating func close() {
    isOpen = false
    while let node = spare?.takeRetainedValue() { spare = node.link.next }
  }
}

/// Whether the object that `reference` points to has one owner. It does not become a second.
@inline(__always)
func isUnique<Node: AnyObject>(at reference: UnsafeMutablePointer<Unmanaged<Node>>) -> Bool {
  isKnownUniquelyReferenced(
    &UnsafeMutableRawPointer(reference).assumingMemoryBound(to: Node.self).pointee)
}
