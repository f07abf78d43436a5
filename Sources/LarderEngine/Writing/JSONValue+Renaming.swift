import LarderJSON

extension JSONValue {
  /// Renames a member in its place, in every object that `parents` leads to, through arrays too.
  ///
  /// - Returns: False if one has both names.
  mutating func rename(_ old: String, to new: String, under parents: ArraySlice<String>)
    -> Bool
  {
    var isFree = true
    if var elements = array {
      for position in elements.indices
      where !elements[position].rename(old, to: new, under: parents) { isFree = false }
      self = .array(elements)
    } else if var members = object, members[parents.first ?? old] != nil {
      if let parent = parents.first {
        isFree = members[parent]?.rename(old, to: new, under: parents.dropFirst()) ?? true
      } else {
        isFree = members[new] == nil
        members = Object(members.map { ($0.key == old ? new : $0.key, $0.value) })
      }
      self = .object(members)
    }
    return isFree
  }
}
