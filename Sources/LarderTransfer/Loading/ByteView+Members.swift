import LarderJSON

extension ByteView {
  /// The top-level keys of a valid JSON object, in order.
  var memberNames: [String] {
    var reader = JSONReader(self)
    var names: [String] = []
    var hasMember = try? reader.beginObject()
    while hasMember == true, let name = try? reader.readKey().string,
      (try? reader.skipValue()) != nil
    {
      names.append(name)
      hasMember = try? reader.nextMember()
    }
    return names
  }
}
