import LarderPlatform

/// Robertson's BM25 with field weights. A term adds its `rarity` times its `weight` to a document's score.
struct BM25 {
  private static var k1: Double { 1.2 }
  private static var b: Double { 0.75 }

  /// What `weight` comes near to, and never reaches.
  static var greatestWeight: Double { k1 + 1 }

  private let documents: Double
  private let unit: Double
  private let forEachWord: Double

  init(over total: TextAmount, unit: Double) {
    (documents, self.unit) = (Double(total.documents), unit)
    let averageLength = total.words == 0 ? 1 : Double(total.words) / documents
    forEachWord = Self.k1 * Self.b / averageLength
  }

  /// For a term that this many documents have.
  func rarity(_ count: Int) -> Double {
    log(1 + (documents - Double(count) + 0.5) / (Double(count) + 0.5))
  }

  /// It rises with the frequency and falls with the length, so a block's bounds give its greatest.
  func weight(_ posting: Posting) -> Double {
    let frequency = unit * Double(posting.frequency)
    return frequency * Self.greatestWeight
      / (frequency + Self.k1 * (1 - Self.b) + forEachWord * Double(posting.length))
  }
}
