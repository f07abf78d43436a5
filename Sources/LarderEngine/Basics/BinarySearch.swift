extension Range<Int> {
  /// The first position for which `isBefore` is false, or else the end. It must be false for all later ones.
  @inlinable
  package func partitionPoint(isBefore: (Int) -> Bool) -> Int {
    var (low, high) = (lowerBound, upperBound)
    while low < high {
      let middle = (low &+ high) / 2
      if isBefore(middle) { low = middle &+ 1 } else { high = middle }
    }
    return low
  }
}
