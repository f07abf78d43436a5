/// Makes room in a list that is ordered by numbers, where two neighbours have none between them.
enum Spacing {
  /// How many of the members before the gap must be spread out, to leave room there.
  ///
  /// A longer run must end up with wider gaps, so that it is seldom moved. That keeps the cost of
  /// an insert, over many, to the logarithm of the list's length.
  ///
  /// - Parameters:
  ///   - total: How many members come before the gap.
  ///   - room: How many numbers there are from the member before a run of this length to the end of the gap.
  static func lengthOfRun(of total: Int, room: (_ length: Int) -> Double) -> Int {
    var length = 1
    while length < total && room(length) / Double(length + 2) < Double(length) * 16 { length *= 2 }
    return min(length, total)
  }
}
