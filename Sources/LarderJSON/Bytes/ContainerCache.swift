import LarderPlatform

/// A reused node's keyed containers, by key type.
///
/// The standard library allocates a box for each new container after three look-ups of generic
/// metadata, and copies the container for each value that is decoded. So a node lends the same
/// container again and again, and the container refers to the node without retaining it.
///
/// Invariant: a container is lent only between `open()` and `close(owner:)`, while the node's
/// caller holds the node. If the container is still held at `close`, the node is kept alive for it.
struct ContainerCache: ~Copyable {
  private typealias Entry = (keyType: Any.Type, holder: Unmanaged<AnyContainerHolder>)

  private var entries: [Entry] = []
  private var lent: Unmanaged<AnyContainerHolder>?
  private var isOpen: Bool = false

  deinit {
    for entry in entries { entry.holder.release() }
  }

  /// One container is lent at a time; for any other, the node makes one that retains it.
  @inline(__always) var canLend: Bool { isOpen && lent == nil }

  @inline(__always)
  mutating func open() { isOpen = true }

  /// `Container` must be the same type whenever `keyType` is.
  @inline(__always)
  mutating func lend<Container>(for keyType: Any.Type, make: () -> Container) -> Container {
    let holder = entries.first { $0.keyType == keyType }?.holder ?? add(keyType, make)
    lent = holder
    return Unmanaged<ContainerHolder<Container>>.fromOpaque(holder.toOpaque())
      ._withUnsafeGuaranteedRef { $0.container() }
  }

  @inline(__always)
  mutating func close(owner: AnyObject) {
    isOpen = false
    guard let holder = lent.take(), holder._withUnsafeGuaranteedRef({ $0.isHeldElsewhere() }) else {
      return
    }
    AnyContainerHolder.keep(owner, for: holder.takeUnretainedValue())
  }

  @inline(never)
  private mutating func add<Container>(
    _ keyType: Any.Type, _ make: () -> Container
  ) -> Unmanaged<AnyContainerHolder> {
    if entries.count == 32 { entries.removeFirst().holder.release() }
    let holder = Unmanaged<AnyContainerHolder>.passRetained(ContainerHolder(make()))
    entries.append((keyType, holder))
    return holder
  }
}

private class AnyContainerHolder {
  /// Invariant: it is touched only under the lock of `kept`.
  private struct Kept: @unchecked Sendable {
    let owner: AnyObject
    let holder: AnyContainerHolder
  }

  /// Nodes whose containers a value has kept, until a later sweep finds them let go.
  private static let kept: Locked<(list: [Kept], sweepAt: Int)> = Locked(([], 16))

  /// The container's one reference, which the subclass holds.
  final var box: Unmanaged<AnyObject>

  init(box: Unmanaged<AnyObject>) {
    self.box = box
  }

  @inline(__always)
  final func isHeldElsewhere() -> Bool { !isUnique(at: &box) }

  static func keep(_ owner: AnyObject, for holder: AnyContainerHolder) {
    let entry = Kept(owner: owner, holder: holder)
    kept.withLock { kept in
      if kept.list.count >= kept.sweepAt {
        kept.list.removeAll { !$0.holder.isHeldElsewhere() }
        kept.sweepAt = max(16, kept.list.count * 2)
      }
      kept.list.append(entry)
    }
  }
}

private final class ContainerHolder<Container>: AnyContainerHolder {
  private let stored: Container

  init(_ container: Container) {
    // A keyed container is one reference, to its box.
    precondition(MemoryLayout<Container>.size == MemoryLayout<AnyObject>.size)
    stored = container
    super.init(box: unsafeBitCast(container, to: Unmanaged<AnyObject>.self))
  }

  /// Not inlined, so that `Container`'s metadata comes from this object and not from a look-up.
  @inline(never)
  func container() -> Container { stored }
}
