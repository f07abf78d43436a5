extension Engine {
  /// Whether this task could gain by a reservation: it may write, and does not have the lock already.
  package var canReserveLock: Bool {
    !isReadOnly && gate.currentReservation == nil && (try? storage.isWritingOnThisThread) == false
  }

  /// Waits its turn for the write lock, and keeps every other writer out for at most `lease`.
  ///
  /// The caller makes it the `Reservation.current` of its writes, and then releases it.
  package func reserveLock(for lease: Duration) throws -> Reservation {
    let (reservation, ticket) = (gate.reserve(try storage, lease: lease), gate.reporter?.begin())
    defer { if let ticket { gate.reporter?.end(ticket) } }
    if !reservation.waitForLock(until: gate.deadline) { reservation.fail(with: gate.timeoutError) }
    if case .failed(let error) = reservation.ending { throw error }
    return reservation
  }

  /// Reserves the lock without blocking a thread.
  package func reserveLock(for lease: Duration) async throws -> Reservation {
    let (reservation, ticket) = (gate.reserve(try storage, lease: lease), gate.reporter?.begin())
    defer { if let ticket { gate.reporter?.end(ticket) } }
    let timer = gate.timeout.map { timeout in
      Task { [gate] in
        try await Task.sleep(for: timeout)
        reservation.fail(with: gate.timeoutError)
      }
    }
    await reservation.waitForLock()
    timer?.cancel()
    if case .failed(let error) = reservation.ending { throw error }
    return reservation
  }
}
