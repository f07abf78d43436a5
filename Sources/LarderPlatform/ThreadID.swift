/// What tells this thread from every other that is running. It is never 0.
package var currentThreadID: UInt {
  withUnsafeBytes(of: pthread_self()) { $0.load(as: UInt.self) }
}
