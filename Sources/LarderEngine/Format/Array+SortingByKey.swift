extension Array {
  /// Sorts by one byte after another, of those in which the keys differ. Ids that are integers have few such.
  @inline(__always)
  mutating func sortByKey(_ key: (Element) -> DocumentKey) {
    guard count > 64 else { return sort { key($0) < key($1) } }
    let first = key(self[0])
    var (high, low): (UInt64, UInt64) = (0, 0)
    for element in self {
      (high, low) = (high | (key(element).high ^ first.high), low | (key(element).low ^ first.low))
    }
    var sorted = self
    for shift in stride(from: 0 as UInt64, to: 128, by: 8)
    where (shift < 64 ? low : high) &>> shift & 255 != 0 {
      func digit(_ element: Element) -> Int {
        Int((shift < 64 ? key(element).low : key(element).high) &>> shift & 255)
      }
      var places = [Int](repeating: 0, count: 257)
      for element in self { places[digit(element) &+ 1] &+= 1 }
      for digit in 1...256 { places[digit] &+= places[digit &- 1] }
      for element in self {
        sorted[places[digit(element)]] = element
        places[digit(element)] &+= 1
      }
      swap(&self, &sorted)
    }
  }
}
