import Foundation

/// A repeatable source of random values (SplitMix64).
///
/// Seeded tests take their seeds as arguments, so a failure's report names the seed.
public struct SeededGenerator: RandomNumberGenerator {
  private var state: UInt64

  public init(seed: UInt64) {
    state = seed
  }

  /// `count` seeds, or as many as `LARDER_SEEDS` asks for.
  public static func seeds(_ count: UInt64) -> [UInt64] {
    Array(1...(ProcessInfo.processInfo.environment["LARDER_SEEDS"].flatMap(UInt64.init) ?? count))
  }

  public mutating func next() -> UInt64 {
    state &+= 0x9E37_79B9_7F4A_7C15
    var mixed = (state ^ state >> 30) &* 0xBF58_476D_1CE4_E5B9
    mixed = (mixed ^ mixed >> 27) &* 0x94D0_49BB_1331_11EB
    return mixed ^ mixed >> 31
  }

  public mutating func int(_ range: ClosedRange<Int>) -> Int {
    Int.random(in: range, using: &self)
  }

  public mutating func oneIn(_ odds: Int) -> Bool { int(1...odds) == 1 }

  public mutating func pick<Value>(_ values: [Value]) -> Value {
    values[int(0...values.count - 1)]
  }

  public mutating func array<Value>(
    _ counts: ClosedRange<Int>, _ make: (inout SeededGenerator) -> Value
  ) -> [Value] {
    (0..<int(counts)).map { _ in make(&self) }
  }

  /// Any finite `Double`, with ordinary ones as likely as extreme ones.
  public mutating func double() -> Double {
    if oneIn(2) { return Double(int(-999_999...999_999)) / pick([1, 10, 100, 1e3, 1e7, 3, 7]) }
    let value = Double(bitPattern: next())
    return value.isFinite ? value : 0
  }

  /// Text with the characters that a JSON coder treats specially, at every alignment.
  public mutating func string() -> String {
    let pieces = [
      "a", "Z", "plain text ", "0123456789abcdef", "\"", "\\", "/", "\n", "\t", "\u{0}", "\u{1F}",
      "\u{7F}", "é", "e\u{301}", "日本", "😀", "\u{FFFF}", "\u{10FFFF}",
    ]
    return array(0...8) { $0.pick(pieces) }.joined()
  }

  public mutating func uuid() -> UUID {
    withUnsafeBytes(of: (next(), next())) { UUID(uuid: $0.load(as: uuid_t.self)) }
  }
}
