import LarderJSON

/// A field rule, ready for reading documents.
///
/// Invariant: nothing changes it once it has been made.
package final class Field: @unchecked Sendable {
  package let rule: FieldRule
  package let encoding: KeyEncoding
  let names: [[UInt8]]
  /// The first of those, in a form that can be read without counting references.
  let firstName: ByteBuffer
  /// Whether it is a member of the document itself, with no default, as most are.
  let isPlainMember: Bool

  package init(_ rule: FieldRule, format: StoreFormat, foldsCase: Bool = false) {
    self.rule = rule.forReading
    encoding = KeyEncoding(rule.kind, format: format, foldsCase: foldsCase)
    names = rule.path.names.map { Array($0.utf8) }
    var firstName = ByteBuffer()
    firstName.append(names.first ?? [])
    self.firstName = firstName
    isPlainMember = names.count == 1 && rule.default == nil
  }

  /// Whether the two give every document the same value and the same key.
  package func readsLike(_ other: Field) -> Bool {
    // Most fields that differ have other names, which is quick to see.
    self === other || (names == other.names && encoding == other.encoding && rule == other.rule)
  }

  /// Whether it is `other` but for ignoring case.
  func folds(_ other: Field) -> Bool {
    encoding.foldsCase && !other.encoding.foldsCase && encoding.format == other.encoding.format
      && names == other.names && rule == other.rule
  }

  /// The path in quotes, for a message.
  package var label: String { rule.path.description.quoted }
}

extension FieldRule {
  /// Only the parts that decide what a document's field reads as.
  var forReading: FieldRule {
    var rule = self
    rule.isGenerated = nil
    return rule
  }
}
