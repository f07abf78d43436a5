/// The cases of an enum that has no associated values, with their names; nil for any other type.
///
/// A macro cannot see a `CodingKeys` that is declared in an extension, and `Mirror` does not give a
/// case's name, so this reads the type's metadata.
///
/// Invariant: it follows Swift's stable ABI. An enum's metadata is its kind and then its descriptor.
/// That has the offset of its field records at byte 16, and its numbers of cases with and without
/// values at 20 and 24. The records start at byte 16 and take 12 each, with the offset of the name
/// at 8. A case with no values, in an enum that has only such cases, is stored as its position.
func plainCases<Enum>(of type: Enum.Type) -> [(name: String, value: Enum)]? {
  func target(ofOffsetAt place: UnsafeRawPointer) -> UnsafeRawPointer? {
    let offset = Int(place.load(as: Int32.self))
    return offset == 0 ? nil : place + offset
  }
  let enumKind = 0x201
  let metadata = unsafeBitCast(type as Any.Type, to: UnsafeRawPointer.self)
  guard metadata.load(as: Int.self) == enumKind, MemoryLayout<Enum>.size <= 4 else { return nil }
  let descriptor = metadata.load(fromByteOffset: MemoryLayout<Int>.size, as: UnsafeRawPointer.self)
  let count = Int(descriptor.load(fromByteOffset: 24, as: UInt32.self))
  guard descriptor.load(fromByteOffset: 20, as: UInt32.self) & 0xFF_FFFF == 0, count > 0,
    let fields = target(ofOffsetAt: descriptor + 16)
  else { return nil }
  return (0..<count).compactMap { position in
    target(ofOffsetAt: fields + 16 + 12 * position + 8).map { name in
      let value = withUnsafeBytes(of: UInt32(position).littleEndian) { $0.load(as: Enum.self) }
      return (String(cString: name.assumingMemoryBound(to: CChar.self)), value)
    }
  }
}
