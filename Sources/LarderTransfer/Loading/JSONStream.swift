import LarderEngine
import LarderJSON

extension StoreError {
  func at(_ place: TextPosition, of file: String) -> StoreError {
    var error = self
    error.message = "\(file):\(place.line):\(place.column): \(message)"
    return error
  }
}

/// A window that slides over text of any length, for a `JSONReader` to work in.
final class JSONStream {
  let name: String
  private let chunkSize: Int
  private var source: (any ByteSource)?
  /// A fault of the source, held back until everything before it has been read.
  private var fault: SourceFault?
  @exclusivity(unchecked) private var window: ByteBuffer = ByteBuffer()
  private var offset: Int = 0
  /// How far lines and columns have been counted.
  private var counted: (offset: Int, position: TextPosition) = (
    0, TextPosition()
  )
  /// Where the value that was last marked starts; valid until the next read.
  private var mark: Int = 0

  init(_ file: InputFile, encoding: String? = nil, chunkSize: Int) throws {
    name = file.name
    self.chunkSize = chunkSize
    do {
      source = try file.decoded(from: encoding)
    } catch let fault as SourceFault {
      throw failure(fault.message)
    }
  }

  /// Skips white space and comments, then runs `body`, again with more text if it runs out.
  @inline(__always)
  func read<Result>(_ body: (inout JSONReader) throws -> Result) throws -> Result {
    while true {
      var reader = JSONReader(window.view, at: offset)
      do {
        try reader.skipWhiteSpaceAndComments()
        mark = reader.offset
        let result = try body(&reader)
        // A number or a comment that touches the end of the window may go on beyond it.
        if reader.offset < window.count || hasEnded {
          offset = reader.offset
          return result
        }
      } catch let error as JSONReadError {
        guard error.cause == .unexpectedEnd && !hasEnded else {
          mark = error.offset
          throw failure(error.message(in: window.view))
        }
      }
      try readMore()
    }
  }

  /// The next byte that is not white space or a comment, without passing it; nil at the end.
  func peek() throws -> UInt8? {
    try read { $0.offset < $0.input.count ? $0.current : nil }
  }

  /// Lets `body` look at up to about `limit` bytes ahead, and whether they are all that is left.
  func lookAhead<Result>(limit: Int, _ body: (JSONReader, _ isAll: Bool) throws -> Result) throws
    -> Result
  {
    _ = try peek()
    while window.count - offset < limit && source != nil { try readMore() }
    mark = offset
    return try body(JSONReader(window.view, at: offset), hasEnded)
  }

  /// The line and column of the value that was last read or peeked at.
  var place: TextPosition {
    countLines(upTo: mark)
    return counted.position
  }

  func failure(_ message: String, code: StoreError.Code = .invalidInput) -> StoreError {
    StoreError(code, message).at(place, of: name)
  }

  private func countLines(upTo end: Int) {
    guard end > counted.offset else { return }
    counted = (end, counted.position.advanced(over: window.view.slice(counted.offset, end)))
  }

  private var hasEnded: Bool { source == nil && fault == nil }

  /// At least doubles what is unread, so that a large value is parsed only a few times.
  private func readMore() throws {
    if let fault {
      mark = window.count
      throw failure(fault.message)
    }
    let unread = window.count - offset
    guard unread <= StoredDocument.largestSize else {
      throw failure(
        "a value is larger than 256 MiB, the limit for a document", code: .limitExceeded)
    }
    countLines(upTo: offset)
    window.removeFirst(offset)
    (counted.offset, offset, mark) = (counted.offset - offset, 0, 0)
    let goal = min(
      unread + max(unread, chunkSize), StoredDocument.largestSize + chunkSize)
    // Room that is never touched costs nothing, and growing again and again would hold two copies.
    if unread > 16 << 20 {
      _ = window.append(upTo: StoredDocument.largestSize + chunkSize - unread) { _ in 0 }
    }
    while let open = source, window.count < goal {
      do {
        if try open.read(into: &window, upTo: goal - window.count) == 0 { source = nil }
      } catch let error as SourceFault {
        (source, fault) = (nil, error)
      }
    }
  }
}
