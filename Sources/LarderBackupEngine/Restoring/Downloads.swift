import LarderJSON

/// A route's objects in one temporary file, so that applying them waits for no network.
struct Downloads: ObjectSource {
  private static var piece: Int { 8 << 20 }

  private let file: OpenFile
  private var places: [String: Range<Int>] = [:]

  init(of route: [Point.Step], from source: any ObjectSource, in directory: String) throws {
    file = try OpenFile(scratchIn: directory)
    var bytes = ByteBuffer()
    for step in route {
      let start = file.size
      repeat {
        bytes.truncate()
        let offset = file.size - start
        guard try source.read(offset..<offset + Self.piece, of: step.name, into: &bytes) else {
          throw BrokenObject.missing(step.name)
        }
        try file.append(bytes.view)
      } while bytes.count == Self.piece
      places[step.name] = start..<file.size
    }
  }

  func read(_ range: Range<Int>, of object: String, into buffer: inout ByteBuffer) throws -> Bool {
    guard let place = places[object] else { return false }
    let wanted = place.lowerBound + range.lowerBound..<place.lowerBound + range.upperBound
    try file.read(wanted.clamped(to: place), into: &buffer)
    return true
  }
}
