extension JSONReader {
  /// The keys and indices that lead to the value at `offset`, in text that may stop there.
  ///
  /// It reads from the start, so it is for errors only.
  package static func path(to offset: Int, in text: ByteView) -> [any CodingKey] {
    var reader = JSONReader(text)
    var path: [any CodingKey] = []
    while reader.offset < offset, reader.kind == .object || reader.kind == .array {
      let isObject = reader.kind == .object
      var hasItem = try? isObject ? reader.beginObject() : reader.beginArray()
      var index = 0
      while true {
        guard hasItem == true else { return path }
        let name = isObject ? try? reader.readKey().string : nil
        var after = reader
        if (try? after.skipValue()) == nil || after.offset > offset {
          path.append(name.map(PathKey.init(stringValue:)) ?? PathKey(intValue: index))
          break
        }
        reader = after
        hasItem = try? isObject ? reader.nextMember() : reader.nextElement()
        index += 1
      }
    }
    return path
  }
}
