/// Working state that a thread keeps from one call to the next, to save allocating it.
@usableFromInline
package protocol ThreadCached: AnyObject {
  /// Breaks any reference cycles before the object is let go.
  func dismantle()
}

extension ThreadCached {
  @usableFromInline package func dismantle() {}
}

/// Holds at most one `Object` for each thread, until the thread ends.
///
/// Invariant: the thread's slot is nil, or holds one retained reference to an `Object`.
@usableFromInline
package struct ThreadCache<Object: ThreadCached>: Sendable {
  @usableFromInline let key: pthread_key_t = makeKey()

  package init() {}

  /// This thread's object, for state that nested calls share.
  @inlinable
  package func shared(orMake make: () -> Object) -> Object {
    if let pointer = pthread_getspecific(key) {
      return Unmanaged<Object>.fromOpaque(pointer).takeUnretainedValue()
    }
    let object = make()
    put(object)
    return object
  }

  /// This thread's object, which the slot keeps alive until it is taken.
  @inlinable
  package var unretained: Unmanaged<Object>? { pthread_getspecific(key).map { .fromOpaque($0) } }

  /// Empties this thread's slot, so that a nested call cannot get the same object.
  @inlinable
  package func take() -> Object? {
    guard let pointer = pthread_getspecific(key) else { return nil }
    pthread_setspecific(key, nil)
    return Unmanaged<Object>.fromOpaque(pointer).takeRetainedValue()
  }

  @inlinable @inline(__always)
  package func put(_ object: consuming Object) {
    guard pthread_getspecific(key) == nil else { return object.dismantle() }
    pthread_setspecific(key, Unmanaged.passRetained(object).toOpaque())
  }
}

private func makeKey() -> pthread_key_t {
  var key = pthread_key_t()
  let status = pthread_key_create(&key) {
    // Darwin declares the pointer as one that is never nil.
    guard let pointer = $0 as UnsafeMutableRawPointer? else { return }
    (Unmanaged<AnyObject>.fromOpaque(pointer).takeRetainedValue() as? any ThreadCached)?.dismantle()
  }
  precondition(status == 0, "The process has no thread-local keys left.")
  return key
}
