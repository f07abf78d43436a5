import LarderPlatform
import Synchronization

/// An object's `ObservationRegistrar`, which is made only when somebody observes the object.
///
/// A registrar costs as much as decoding does, and on a server most objects are never observed.
@usableFromInline
struct LazyRegistrar: ~Copyable {
  @usableFromInline
  final class Box: Sendable {
    @usableFromInline let registrar: ObservationRegistrar = ObservationRegistrar()
  }

  private let box: AtomicLazyReference<Box> = AtomicLazyReference()

  /// Nil if nobody has observed the object.
  var existing: Box? { box.load() }

  /// Nil only if nobody has observed the object, and this read is not being tracked either.
  var forRead: Box? {
    if let known = box.load() { return known }
    guard let made = TrackingProbe.takeIfTracking() else { return nil }
    return box.storeIfNil(made)
  }
}

/// Finds out whether the thread is inside `withObservationTracking`.
///
/// Observation has no call for that. But to track a read it must keep the key path, and this can tell
/// whether anything else holds its own.
private final class TrackingProbe: ThreadCached, Observable {
  private static let cache: ThreadCache<TrackingProbe> = ThreadCache()

  @exclusivity(unchecked) private var box: LazyRegistrar.Box = LazyRegistrar.Box()
  @exclusivity(unchecked) private var keyPath: KeyPath<TrackingProbe, Int> = newKeyPath()

  /// A registrar for the caller to keep, if reads are being tracked. The tracker has that one already.
  static func takeIfTracking() -> LazyRegistrar.Box? {
    let probe = cache.shared(orMake: TrackingProbe.init)
    probe.box.registrar.access(probe, keyPath: probe.keyPath)
    guard !isKnownUniquelyReferenced(&probe.keyPath) else { return nil }
    defer { (probe.box, probe.keyPath) = (LazyRegistrar.Box(), newKeyPath()) }
    return probe.box
  }

  private var pair: (Int, Int) { (0, 0) }

  /// A literal would be one object for the whole program.
  private static func newKeyPath() -> KeyPath<TrackingProbe, Int> {
    (\TrackingProbe.pair).appending(path: \.0)
  }
}
