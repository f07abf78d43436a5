/// A to-one relationship as its document gave it. Most are never used, and this spares them a `Relation`.
struct ReadLink {
  /// Unlike `StoredIDs` it never holds an array, so copying and freeing it count no references.
  private enum ID {
    case integer(Int)
    case uuid(DocumentKey)
  }

  /// That of its property.
  let position: Int
  /// For the child in a one-to-many: its place among its siblings, if that is known.
  var rank: Double?
  private let id: ID

  /// Nil unless the field holds one id in its usual spelling.
  init?(_ stored: StoredIDs, at position: Int) {
    switch stored {
    case .integer(let integer): id = .integer(integer)
    case .uuid(let key): id = .uuid(key)
    case .json: return nil
    }
    self.position = position
  }

  func makeRelation() -> Relation {
    let stored: StoredIDs =
      switch id {
      case .integer(let integer): .integer(integer)
      case .uuid(let key): .uuid(key)
      }
    return Relation(at: position, .init(storedIDs: stored, rank: rank))
  }
}
