import LarderJSON

/// A sum of numbers in decimal, which loses no digit and so does not depend on their order.
struct ExactSum {
  /// The integers so far. Each has at most 20 digits, so it would take 10^18 of them to overflow.
  private var whole: Int128 = 0
  /// Everything else, as multiples of powers of ten: 1.25 is 125 at -2.
  private var terms: [(power: Int, multiple: Int128)] = []

  /// Adds the number that has this key, and returns false for a key of anything else.
  @inline(__always)
  mutating func add(_ key: ByteView, times: Int = 1) -> Bool {
    guard let number = ValueKey.Number(key) else { return key[0] == ValueKey.Tag.zero.rawValue }
    if let small = number.smallInteger {
      whole &+= Int128(small) &* Int128(times)
    } else if let integer = number.integer {
      whole &+= integer &* Int128(times)
    } else {
      addInParts(number, times: times)
    }
    return true
  }

  private mutating func addInParts(_ number: ValueKey.Number, times: Int) {
    for start in stride(from: 0, to: number.pairCount, by: 9) {
      let end = min(start + 9, number.pairCount)
      let part =
        (start..<end).reduce(Int128(0)) { $0 &* 100 &+ Int128(number.pair($1)) } &* Int128(times)
      let (power, multiple) = (number.wholeDigits - 2 * end, number.isNegative ? -part : part)
      if let known = terms.firstIndex(where: { $0.power == power }) {
        terms[known].multiple &+= multiple
      } else {
        terms.append((power, multiple))
      }
    }
  }

  func append(to json: inout ByteBuffer) {
    guard let lowest = terms.map(\.power).min().map({ min($0, 0) }) else {
      return json.appendJSON(integer: whole)
    }
    // One place for each power, and room above them for all that can be carried.
    var places = [Int128](repeating: 0, count: max(0, terms.map(\.power).max() ?? 0) - lowest + 41)
    for (power, multiple) in terms + [(0, whole)] { places[power - lowest] += multiple }
    let positive = Self.digits(of: places)
    let digits = (positive ?? Self.digits(of: places.map(-)) ?? []).reversed().drop { $0 == 0 }
    guard !digits.isEmpty else { return json.append(.digitZero) }
    json.appendNumber(
      ArraySlice(digits), wholeDigits: digits.count + lowest, isNegative: positive == nil)
  }

  /// The sum as the nearest `Double`, which is infinite if it is too large.
  var double: Double {
    guard !terms.isEmpty else {
      return whole.magnitude < 1 << 62 ? Double(Int64(truncatingIfNeeded: whole)) : Double(whole)
    }
    return Double(text) ?? .nan
  }

  var text: String {
    var json = ByteBuffer()
    append(to: &json)
    return json.view.string
  }

  /// Carries from the lowest place up, and gives the digits in that order; nil for a negative total.
  private static func digits(of places: [Int128]) -> [UInt8]? {
    var carry: Int128 = 0
    let digits: [UInt8] = places.map { place in
      guard place != 0 || carry != 0 else { return 0 }
      let (tens, rest) = (place + carry).quotientAndRemainder(dividingBy: 10)
      carry = rest < 0 ? tens - 1 : tens
      return UInt8(rest < 0 ? rest + 10 : rest)
    }
    return carry < 0 ? nil : digits
  }
}
