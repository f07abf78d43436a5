import LarderJSON

extension ValueKey {
  /// An array or an object whose end has not been reached.
  private struct Unfinished {
    /// The name of the member that is being read; nil in an array.
    var name: String?
    var elements: [UInt8] = []
    var members: [String: [UInt8]] = [:]
  }

  /// A form of the whole value, arrays' contents included, that is the same for equal values.
  ///
  /// A key must not depend on how much stack is left, so this does not recurse.
  package static func canonicalForm(of json: ByteView) -> [UInt8] {
    var reader = JSONReader(json)
    return (try? canonicalForm(from: &reader)) ?? []
  }

  private static func canonicalForm(from reader: inout JSONReader) throws -> [UInt8] {
    var open: [Unfinished] = []
    while true {
      var form: [UInt8]
      if reader.kind == .array || reader.kind == .object {
        let isArray = reader.kind == .array
        guard try !(isArray ? reader.beginArray() : reader.beginObject()) else {
          open.append(Unfinished(name: isArray ? nil : try reader.readKey().string))
          continue
        }
        form = [(isArray ? Tag.array : .object).rawValue, 0]
      } else {
        form = make(try reader.readRawValue(), as: KeyEncoding(.plain, format: .one))
      }
      // The value may be the last of several containers at once.
      while true {
        guard let last = open.indices.last else { return form }
        guard let name = open[last].name else {
          open[last].elements += form
          if try reader.nextElement() { break }
          form = [Tag.array.rawValue] + open.removeLast().elements + [0]
          continue
        }
        if open[last].members[name] == nil { open[last].members[name] = form }
        if try reader.nextMember() {
          open[last].name = try reader.readKey().string
          break
        }
        form = objectForm(open.removeLast().members)
      }
    }
  }

  /// The members go in the order of their names' keys.
  private static func objectForm(_ members: [String: [UInt8]]) -> [UInt8] {
    let named = members.map { name, form in
      var key = ByteBuffer()
      name.withView { key.appendKey(ofText: $0) }
      return key.view.array + form
    }
    return [Tag.object.rawValue] + named.sorted { $0.lexicographicallyPrecedes($1) }.joined() + [0]
  }
}
