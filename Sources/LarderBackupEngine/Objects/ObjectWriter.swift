import LarderEngine
import LarderJSON

/// Writes one object to a temporary file, so that the read can end before the upload starts.
final class ObjectWriter {
  private let file: OpenFile
  private var block: ByteBuffer = ByteBuffer()
  private var checksum: UInt64 = 0

  /// The change set from `base` to what the transaction sees, or with nil its snapshot.
  static func write(
    _ header: PointHeader, since base: StorePosition?, of transaction: DocumentTransaction,
    in directory: String, stop: StopSignal
  ) throws -> OpenFile {
    let writer = try ObjectWriter(file: OpenFile(scratchIn: directory))
    var json = ByteBuffer()
    try LarderJSONEncoder().encode(header, into: &json)
    try writer.file.append(Blocks.mark)
    try writer.append(json.view)
    // A standby may have got past the base of one that spans several points.
    let spans = header.base != header.number - 1
    try ChangeSetProducer(of: transaction).write(since: base, withCatalog: spans) { frame in
      for start in stride(from: 0, to: frame.count, by: Blocks.largestPlain) {
        try stop.checkIsNotOverdue()
        try writer.append(frame.slice(start, min(frame.count, start + Blocks.largestPlain)))
      }
    }
    try writer.append(.empty)
    return writer.file
  }

  private init(file: OpenFile) {
    self.file = file
  }

  private func append(_ plain: ByteView) throws {
    block.truncate()
    block.append(bytesOf: (UInt32(0), UInt32(plain.count).bigEndian))
    let length = block.appendCompressed(plain)
    guard length > 0 else { throw StoreError(.system, "zlib has run out of memory") }
    for byte in 0..<4 { block[byte] = UInt8(truncatingIfNeeded: length >> (24 - 8 * byte)) }
    checksum = XXHash64.hash(block.view, seed: checksum)
    block.append(bytesOf: checksum.bigEndian)
    try file.append(block.view)
  }
}
