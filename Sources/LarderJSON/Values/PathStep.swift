/// How a value is reached from the one that holds it.
enum PathStep {
  case root
  case key(any CodingKey)
  case index(Int)
  /// A key of a dictionary.
  case name(String)

  var codingKeys: [any CodingKey] {
    switch self {
    case .root: []
    case .key(let key): [key]
    case .index(let index): [PathKey(intValue: index)]
    case .name(let name): [PathKey(dictionaryKey: name)]
    }
  }
}

/// A coding key for any name or array index.
package struct PathKey: CodingKey {
  package let stringValue: String
  package let intValue: Int?

  static var `super`: PathKey { PathKey(stringValue: "super") }

  package init(stringValue: String) {
    self.stringValue = stringValue
    self.intValue = nil
  }

  /// As the standard library makes one, with a number if the text is one.
  init(dictionaryKey: String) {
    (stringValue, intValue) = (dictionaryKey, Int(dictionaryKey))
  }

  package init(intValue: Int) {
    self.stringValue = "Index \(intValue)"
    self.intValue = intValue
  }
}

/// Marks `[String: Value]`, whose keys are data, so that key strategies leave them alone.
protocol StringKeyedDictionary {}

extension Dictionary: StringKeyedDictionary where Key == String {}
