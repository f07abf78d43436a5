import LarderJSON
import LarderPlatform

/// A way to make one value of many. Each leaves out nulls.
package enum SummaryFunction: String, CaseIterable, Sendable {
  case count, sum, average, min, max
}

/// A function over a column's values, such as the sum of a price.
package final class Summary {
  /// What a summary has made of the values so far.
  struct Tally {
    fileprivate var count: Int = 0
    fileprivate var sum: ExactSum = ExactSum()
    /// The least or the greatest value; its key is empty if there has been none.
    fileprivate var best: (key: [UInt8], spelling: [UInt8]?) = ([], nil)
  }

  let function: SummaryFunction
  let column: any QueryColumn
  private let label: String
  private let isDecimal: Bool
  private let order: ValueOrder?

  /// - Parameters:
  ///   - function: What to make of the values.
  ///   - column: The values.
  ///   - label: What messages call them.
  ///   - isDecimal: Whether an average has a `Decimal`'s digits, and not a `Double`'s.
  package init(
    _ function: SummaryFunction, of column: any QueryColumn, label: String, isDecimal: Bool = false
  ) {
    self.function = function
    self.column = column
    self.label = label
    self.isDecimal = isDecimal
    order = function == .min || function == .max ? column.precedes : nil
  }

  /// The order of its results, where that is not the order of their keys.
  var precedes: ValueOrder? { order }

  @inline(__always)
  func add(
    _ key: ByteView, spelling: ByteView?, times: Int = 1, of row: QueryRow, to tally: inout Tally
  ) throws {
    guard key[0] != ValueKey.Tag.null.rawValue else { return }
    if ValueKey.isOutOfRange(key) && function != .count { throw try row.outOfRange(label) }
    tally.count &+= times
    switch function {
    case .count: break
    case .sum, .average: if !tally.sum.add(key, times: times) { throw try notANumber(key, in: row) }
    case .min, .max:
      if try tally.count == times || isBetter(key, spelling: spelling, than: tally) {
        tally.best = (key.array, spelling?.array)
      }
    }
  }

  func appendJSON(of tally: Tally, to json: inout ByteBuffer) throws {
    guard tally.count > 0 || function == .count || function == .sum else {
      return json.append(literal: "null")
    }
    switch function {
    case .count: json.appendJSON(tally.count)
    case .sum: tally.sum.append(to: &json)
    case .min, .max: json.appendJSON(ofKey: tally.best.key, spelling: tally.best.spelling)
    case .average:
      if isDecimal, let sum = Decimal(string: tally.sum.text) {
        try json.appendJSON(sum / Decimal(tally.count))
      } else if let average = average(of: tally) {
        try json.appendJSON(average)
      } else {
        throw StoreError(.limitExceeded, "the sum of \(label) is too large to take an average of")
      }
    }
  }

  /// Nil for another function, for no values, and for a sum that is too large.
  func average(of tally: Tally) -> Double? {
    guard function == .average, tally.count > 0, case let sum = tally.sum.double, sum.isFinite
    else { return nil }
    return sum / Double(tally.count)
  }

  /// Appends the key that the result sorts by. `scratch` is left with its JSON, unless it is a count.
  func appendKey(of tally: Tally, to key: inout ByteBuffer, scratch: inout ByteBuffer) throws {
    guard function != .count else { return key.appendKey(of: .integer(Int128(tally.count))) }
    scratch.truncate()
    try appendJSON(of: tally, to: &scratch)
    guard tally.best.key.isEmpty else { return key.append(tally.best.key) }
    key.appendKey(of: scratch.view, as: KeyEncoding(.decimal, format: .newest))
  }

  /// Of two spellings of one value the lesser is kept, so that the order of documents does not matter.
  private func isBetter(_ key: ByteView, spelling: ByteView?, than tally: Tally) throws -> Bool {
    let comparison = tally.best.key.withView(key.compare)
    guard let spelling, let best = tally.best.spelling, comparison == 0 || order != nil else {
      return function == .min ? comparison < 0 : comparison > 0
    }
    return try best.withView { best in
      guard let order, comparison != 0 else { return spelling.compare(best) < 0 }
      return try function == .min ? order(spelling, best) : order(best, spelling)
    }
  }

  private func notANumber(_ key: ByteView, in row: QueryRow) throws -> StoreError {
    let id = row.collection.id(of: try row.document())
    return StoreError(
      .invalidQuery,
      "\(label) of \(row.collection.label(id)) is \(ValueKey.describe(key)), and only numbers can be added up",
      collection: row.collection.name, id: id)
  }
}

/// A summary of the values that one document gives, such as the average of a film's ratings.
package final class SummaryColumn: QueryColumn {
  private let summary: Summary
  private var text: ByteBuffer = ByteBuffer()
  private var key: ByteBuffer = ByteBuffer()

  package init(_ summary: Summary) {
    self.summary = summary
  }

  package var sourceFields: [Field]? {
    summary.column is FieldColumn ? nil : summary.column.sourceFields
  }
  package var precedes: ValueOrder? { summary.precedes }

  package func forEachKey(of row: QueryRow, _ body: (ByteView, ByteView?) throws -> Void) throws {
    let tally = try tally(of: row)
    key.truncate()
    try summary.appendKey(of: tally, to: &key, scratch: &text)
    try body(key.view, tally.best.spelling == nil ? nil : text.view)
  }

  package func json(of row: QueryRow) throws -> ByteView {
    let tally = try tally(of: row)
    text.truncate()
    try summary.appendJSON(of: tally, to: &text)
    return text.view
  }

  private func tally(of row: QueryRow) throws -> Summary.Tally {
    var tally = Summary.Tally()
    try summary.column.forEachKey(of: row) {
      try summary.add($0, spelling: $1, of: row, to: &tally)
    }
    return tally
  }
}

extension QueryRow {
  /// The error for a number whose key does not give it back, so that any answer could be wrong.
  func outOfRange(_ label: String) throws -> StoreError {
    let id = collection.id(of: try document())
    return StoreError(
      .limitExceeded,
      "\(label) of \(collection.label(id)) is a number whose exponent is out of range",
      advice: "Leave that document out with a filter.", collection: collection.name, id: id)
  }
}

extension ByteBuffer {
  /// Appends a value that a column gave.
  mutating func appendJSON(ofKey key: [UInt8], spelling: [UInt8]?) {
    if let spelling { append(spelling) } else { key.withView { _ = appendJSON(ofKey: $0) } }
  }
}
