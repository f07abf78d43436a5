import LarderBackup
import LarderPlatform

/// A destination in memory, whose objects a test can change and whose calls it can fail.
final class MemoryDestination: Destination {
  let objects: Locked<[String: [UInt8]]> = Locked([:])
  /// Runs before each call, with the call's name and its object's.
  let beforeCall: Locked<(@Sendable (String) throws -> Void)?> = Locked(nil)

  var name: String { "memory" }
  var names: [String] { objects.withLock { $0.keys.sorted() } }

  func prepare(formerlyOn device: Int?) -> Int? { nil }
  func tidy() {}

  func list(after start: String) throws -> [StoredObject] {
    try note("list")
    return objects.withLock { objects in
      objects.keys.filter { $0 > start }.sorted().map {
        StoredObject(name: $0, size: objects[$0]?.count ?? 0)
      }
    }
  }

  func read(_ range: Range<Int>, of object: String, into buffer: inout ByteBuffer) throws -> Bool {
    try note("read \(object)")
    guard let bytes = objects.withLock({ $0[object] }) else { return false }
    buffer.append(Array(bytes[range.clamped(to: bytes.indices)]))
    return true
  }

  func create(_ object: String, from file: OpenFile?) throws -> Bool {
    try note("create \(object)")
    var buffer = ByteBuffer()
    try file?.read(0..<(file?.size ?? 0), into: &buffer)
    let bytes = buffer.view.array
    return objects.withLock { objects in
      defer { objects[object] = objects[object] ?? bytes }
      return objects[object] == nil
    }
  }

  func remove(_ object: String) throws {
    try note("remove \(object)")
    objects.withLock { $0[object] = nil }
  }

  private func note(_ call: String) throws { try beforeCall.withLock { $0 }?(call) }
}
