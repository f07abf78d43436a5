// Generated code knows which key should be next, and these look for just that one. Each takes the key
// in quotes and with its colon, and the `{` or `,` that must come before it. Each moves to the key's
// value, or else leaves the cursor where it was.
extension JSONReader {
  @usableFromInline
  package enum KeySearch {
    case found
    case notNext
    /// It has looked past unknown members in vain, which a search for the next key would do again.
    case notAfterUnknown
  }

  /// With nothing between the separator, the key and the value.
  @inlinable @inline(__always)
  package mutating func pass(key: ByteView, after separator: UInt8) -> Bool {
    let valueStart = offset &+ 1 &+ key.count
    guard valueStart < input.count, input.base[offset] == separator,
      key.equals(ByteView(base: input.base + offset + 1, count: key.count)),
      input.base[valueStart] > .space
    else { return false }
    offset = valueStart
    return true
  }

  /// With white space between them, or after members whose keys are not among `known`.
  @usableFromInline
  package mutating func passLoosely(key: ByteView, after separator: UInt8, known: () -> KeyList)
    -> KeySearch
  {
    guard current == separator, let start = endOfIndentation(from: offset &+ 1),
      case let end = start &+ key.count, end &+ 1 < input.count,
      key.equals(ByteView(base: input.base + start, count: key.count)),
      case let valueStart = input.base[end] == .space ? end &+ 1 : end,
      input.base[valueStart] > .space
    else { return passUnknownMembers(upTo: key, after: separator, known: known) }
    offset = valueStart
    return .found
  }

  @inline(never)
  private mutating func passUnknownMembers(
    upTo key: ByteView, after separator: UInt8, known: () -> KeyList
  ) -> KeySearch {
    var (rest, separator, failure) = (self, separator, KeySearch.notNext)
    let keys = known()
    repeat {
      rest.skipWhiteSpace()
      guard rest.current == separator else { return failure }
      rest.offset &+= 1
      rest.skipWhiteSpace()
      let start = rest.offset
      do {
        guard try keys.match(&rest) == nil else {
          guard input.slice(start, input.count).hasPrefix(key) else { return failure }
          break
        }
        try rest.skipValue()
      } catch {
        return .notAfterUnknown
      }
      (separator, failure) = (.comma, .notAfterUnknown)
    } while !rest.pass(key: key, after: separator)
    offset = rest.offset
    return .found
  }
}
