import LarderJSON

/// The most that a store's file may grow to. It is kept in the store, so that every process agrees.
enum SizeLimit {
  /// The limit of a store that has been given none.
  static var usual: Int { 256 << 30 }
  static var least: Int { 1 << 20 }

  private static var key: ByteView { ByteView("limit") }

  /// Nil if there is none. A damaged one counts as none, so that it cannot stop a repair.
  static func recorded(in transaction: any StorageTransaction) throws -> Int? {
    guard let value = try transaction.value(for: key, in: .catalog),
      let (bytes, _) = Seal.open(value, key: key), bytes.count == 8
    else { return nil }
    return max(bytes.load(Int.self, at: 0).bigEndian, least)
  }

  static func record(_ limit: Int, in transaction: any StorageTransaction) throws {
    var value = ByteBuffer()
    _ = ByteView.with(bytesOf: limit.bigEndian) { value.seal($0, key: key) }
    try transaction.put(value.view, for: key, in: .catalog, overwriting: true)
  }
}

extension Engine {
  /// Sets the size limit for every process, unless it is that already.
  package func setSizeLimit(_ bytes: Int) throws {
    let limit = max(bytes, SizeLimit.least)
    guard try read({ try SizeLimit.recorded(in: $0.storage) }) != limit else { return }
    // A store that is full must have room for this write.
    try translating(at: path) {
      try environment.write(sizeLimit: { _ in .max }) { try SizeLimit.record(limit, in: $0) }
    }
  }
}
