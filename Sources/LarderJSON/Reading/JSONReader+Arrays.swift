extension JSONReader {
  package mutating func readStrings() throws -> [String] { try readArray { try $0.readString() } }

  package mutating func readInts() throws -> [Int] { try readArray { try $0.readInt() } }

  package mutating func readDoubles() throws -> [Double] { try readArray { try $0.readDouble() } }

  mutating func readDoubleArrays() throws -> [[Double]] { try readArray { try $0.readDoubles() } }

  @inline(__always)
  private mutating func readArray<Element>(
    _ readElement: (inout JSONReader) throws -> Element
  ) throws -> [Element] {
    // Short arrays are the common ones, and an array that grows allocates at each doubling.
    guard try beginArray() else { return [] }
    let first = try readElement(&self)
    guard try nextElement() else { return [first] }
    let second = try readElement(&self)
    guard try nextElement() else { return [first, second] }
    let third = try readElement(&self)
    guard try nextElement() else { return [first, second, third] }
    var elements: [Element] = []
    elements.reserveCapacity(8)
    elements.append(first)
    elements.append(second)
    elements.append(third)
    repeat { elements.append(try readElement(&self)) } while try nextElement()
    return elements
  }
}
