import LarderJSON

/// What it means to ignore letter case: Unicode's full case folding, the same in every locale.
///
/// Swift has no public folding, and its own tables change with the toolchain, which would change the
/// keys of stored indexes. So Larder carries the table of one Unicode version.
package enum CaseFolding {
  private static let foldings: [Unicode.Scalar: [Unicode.Scalar]] = Dictionary(
    uniqueKeysWithValues: table.split(whereSeparator: \.isWhitespace).map { word in
      let scalars = word.split(separator: ":").compactMap {
        UInt32($0, radix: 16).flatMap(Unicode.Scalar.init)
      }
      return (scalars[0], Array(scalars.dropFirst()))
    })

  /// The text without its letter case: "Straße" and "STRASSE" both give "strasse".
  package static func fold(_ text: String) -> String {
    text.withView { bytes in
      guard bytes.contains(where: { $0 >= 0x80 }) else { return text.lowercased() }
      // Two spellings of one accented letter must fold alike, so they are made the same first.
      var folded = String.UnicodeScalarView()
      for scalar in bytes.withNormalForm(\.string).unicodeScalars {
        if let others = foldings[scalar] { folded += others } else { folded.append(scalar) }
      }
      return String(folded)
    }
  }
}
