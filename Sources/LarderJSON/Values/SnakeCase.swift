extension String {
  /// `_my_url_` becomes `_myUrl_`; a key with no inner underscore stays as it is.
  var convertedFromSnakeCase: String {
    let words = split(separator: "_")
    guard words.count > 1, let first = words.first, let last = words.last else { return self }
    let rest = words.dropFirst().map { word in
      // As Foundation capitalises: every letter that follows a character without case.
      var result = ""
      var isWordStart = true
      for character in word {
        result += isWordStart ? character.uppercased() : character.lowercased()
        isWordStart = !character.isCased
      }
      return result
    }
    return self[..<first.startIndex] + first.lowercased() + rest.joined() + self[last.endIndex...]
  }

  /// `myURLProperty` becomes `my_url_property`.
  var convertedToSnakeCase: String {
    let characters = Array(self)
    var starts: Set<Int> = []
    var index = 1
    while let upper = characters.dropFirst(index).firstIndex(where: \.isUppercase) {
      starts.insert(upper)
      guard let lower = characters[upper...].firstIndex(where: \.isLowercase) else { break }
      // The last capital of a run begins the next word.
      starts.insert(lower - 1)
      index = lower + 1
    }
    return characters.indices.map { (starts.contains($0) ? "_" : "") + characters[$0].lowercased() }
      .joined()
  }
}
