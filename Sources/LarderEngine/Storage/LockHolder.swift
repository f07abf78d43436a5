/// The process that has a store's write lock.
package struct LockHolder: Encodable, Sendable, CustomStringConvertible {
  package let process: Int32
  /// The name of its program, where the system tells.
  package let name: String?
  /// How long it has had the lock; nil if its program does not say.
  package let heldSeconds: Double?

  /// As in `process 412 (notes) for 12.3 s`.
  package var description: String {
    let time = heldSeconds.map {
      $0 < 1 ? "\(Int(($0 * 1000).rounded())) ms" : "\(($0 * 10).rounded(.down) / 10) s"
    }
    return "process \(process)" + (name.map { " (\($0))" } ?? "")
      + (time.map { " for \($0)" } ?? "")
  }
}
