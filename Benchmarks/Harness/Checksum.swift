import AllocationCounter

/// What a contender's results add up to, in any order. It must equal its peers'.
///
/// The first round, which is not timed, hashes every result whole. The timed rounds add only keys,
/// since hashing would cost more than the work that is measured.
public struct Checksum: Equatable, Sendable {
  public let isThorough: Bool
  @usableFromInline var sum: Int = 0

  /// Takes in one result: its `key` always, and its `content` in the first round.
  @inlinable @inline(__always)
  public mutating func add(key: Int, content: () throws -> some Hashable) rethrows {
    sum &+= key
    if isThorough { try addUncounted { try content().hashValue } }
  }

  /// Takes in a result that is only a number.
  public mutating func add(_ number: Int) {
    add(key: number) { number }
  }

  /// An empty checksum of the same round, for another thread.
  public var branch: Checksum { Checksum(isThorough: isThorough) }

  public mutating func merge(_ branch: Checksum) {
    sum &+= branch.sum
  }

  @usableFromInline
  mutating func addUncounted(_ hash: () throws -> Int) rethrows {
    heap_ignore_thread(true)
    defer { heap_ignore_thread(false) }
    sum &+= try hash()
  }
}

/// Keeps the optimiser from dropping work whose result is not otherwise used.
@inline(never) @_optimize(none)
public func consume<Value>(_ value: borrowing Value) {}
