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

  /// Invariant: it is set at most once, and holds one retained reference.
  private let box: Atomic<Unmanaged<Box>?> = Atomic(nil)

  deinit { box.load(ordering: .acquiring)?.release() }

  /// Nil if nobody has observed the object.
  var existing: Box? { box.load(ordering: .acquiring)?.takeUnretainedValue() }

  /// Nil only if nobody has observed the object, and this read is not being tracked either.
  var forRead: Box? {
    if let existing { return existing }
    guard let made = TrackingProbe.takeIfTracking().map(Unmanaged.passRetained) else { return nil }
    if !box.compareExchange(expected: nil, desired: made, ordering: .acquiringAndReleasing)
      .exchanged
    {
      made.release()
    }
    return existing
  }
}

/// Finds out whether the thread is inside `withObservationTracking`.
///
/// Observation has no call for that. But to track a read it must keep the key path, and this can tell
/// whether anything else holds its own.
private final class TrackingProbe: ThreadCached, Observable {
  private static let cache: ThreadCache<TrackingProbe> = ThreadCache()

  private let box: LazyRegistrar.Box = LazyRegistrar.Box()
  private var keyPath: KeyPath<TrackingProbe, Int> = newKeyPath()

  /// A registrar for the caller to keep, if reads are being tracked. The tracker has that one already.
  @inline(__always)
  static func takeIfTracking() -> LazyRegistrar.Box? {
    let probe = cache.unretained ?? .passUnretained(cache.shared(orMake: TrackingProbe.init))
    return probe._withUnsafeGuaranteedRef { $0.isTracked() } ? cache.take()?.box : nil
  }

  private func isTracked() -> Bool {
    box.registrar.access(self, keyPath: keyPath)
    return !isKnownUniquelyReferenced(&keyPath)
  }

  private var pair: (Int, Int) { (0, 0) }

  /// A literal would be one object for the whole program.
  private static func newKeyPath() -> KeyPath<TrackingProbe, Int> {
    (\TrackingProbe.pair).appending(path: \.0)
  }
}
