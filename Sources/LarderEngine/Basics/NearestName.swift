extension String {
  /// `; did you mean "name"?` for the candidate that this most likely misspells, or nothing.
  package func suggestion(from candidates: some Sequence<String>) -> String {
    let own = Array(lowercased().prefix(64))
    let scored = candidates.map {
      (name: $0, distance: editDistance(own, Array($0.lowercased().prefix(64))))
    }
    let nearest = scored.filter { $0.distance <= Swift.max(2, own.count / 3) }
      .min { ($0.distance, $0.name) < ($1.distance, $1.name) }
    return nearest.map { "; did you mean \($0.name.quoted)?" } ?? ""
  }
}

private func editDistance(_ first: [Character], _ second: [Character]) -> Int {
  var row = Array(0...second.count)
  for (line, left) in first.enumerated() {
    var next = [line + 1]
    for (column, right) in second.enumerated() {
      next.append(min(row[column] + (left == right ? 0 : 1), row[column + 1] + 1, next[column] + 1))
    }
    row = next
  }
  return row[second.count]
}
