extension ByteBuffer {
  package mutating func appendJSON(_ values: [String]) { appendArray(values) { $0.appendJSON($1) } }

  package mutating func appendJSON(_ values: [Int]) { appendArray(values) { $0.appendJSON($1) } }

  package mutating func appendJSON(_ values: [Double]) throws(JSONWriteError) {
    try appendArray(values) { bytes, value throws(JSONWriteError) in try bytes.appendJSON(value) }
  }

  mutating func appendJSON(_ values: [[Double]]) throws(JSONWriteError) {
    try appendArray(values) { bytes, value throws(JSONWriteError) in try bytes.appendJSON(value) }
  }

  private mutating func appendArray<Element, Failure>(
    _ elements: [Element], _ write: (inout ByteBuffer, Element) throws(Failure) -> Void
  ) throws(Failure) {
    append(.openBracket)
    for element in elements {
      try write(&self, element)
      append(.comma)
    }
    if !elements.isEmpty { truncate(to: count &- 1) }
    append(.closeBracket)
  }
}
