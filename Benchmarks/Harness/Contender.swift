import AllocationCounter

/// One way of doing a comparison's work.
public struct Contender {
  public var name: String
  /// For a contender whose work is of another size: only those of equal size must agree.
  public var size: Int?
  /// Its operations in a round, if they are not the comparison's.
  public var operations: Int?
  /// The bytes on disk after the first round.
  public var fileSize: (() throws -> Int)?
  /// The peak memory of the first round, if the work is done by another process.
  public var peakMemory: (() -> Int)?
  private let prepare: () throws -> Void
  private let run: (inout Checksum) throws -> Void
  private let inspect: (inout Checksum) throws -> Void

  /// - Parameters:
  ///   - name: What the table calls it.
  ///   - prepare: Runs untimed before each round.
  ///   - run: Does the work, and adds its results to the checksum.
  ///   - inspect: Runs untimed after the first round, and adds what the work left behind.
  public init(
    _ name: String, prepare: @escaping () throws -> Void = {},
    run: @escaping (inout Checksum) throws -> Void,
    inspect: @escaping (inout Checksum) throws -> Void = { _ in }
  ) {
    self.name = name
    self.prepare = prepare
    self.run = run
    self.inspect = inspect
  }

  /// The first round: it warms caches, checks every result whole and watches the heap.
  func examine() throws -> (checksum: Checksum, footprint: Footprint) {
    try prepare()
    var checksum = Checksum(isThorough: true)
    heap_start_counting()
    try run(&checksum)
    let heap = heap_stop_counting()
    try inspect(&checksum)
    var footprint = Footprint(peakBytes: peakMemory?(), fileBytes: try fileSize?())
    if heap.isKnown && peakMemory == nil {
      (footprint.allocations, footprint.peakBytes) = (heap.allocations, heap.peakBytes)
    }
    return (checksum, footprint)
  }

  func time() throws -> (checksum: Checksum, nanoseconds: Double) {
    try prepare()
    var checksum = Checksum(isThorough: false)
    let elapsed = try ContinuousClock().measure { try run(&checksum) }
    return (checksum, elapsed / .nanoseconds(1))
  }
}

/// What one round took besides time.
struct Footprint {
  var allocations: Int?
  var peakBytes: Int?
  var fileBytes: Int?
}
