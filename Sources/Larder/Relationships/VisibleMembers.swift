import LarderPlatform

/// What a relationship's getter last returned: its members that are not deleted.
///
/// Invariant: it is dropped when the relation's contents change, and until then they keep these
/// objects alive, so no address here can belong to another object.
struct VisibleMembers {
  /// In the property's own type; nil while the caller is changing it in place.
  var array: Any?
  /// The context's count of deletions that this accounts for.
  private(set) var deletions: Int
  private var addresses: [ObjectIdentifier]

  init(_ members: [some AnyObject], deletions: Int) {
    array = members
    self.deletions = deletions
    addresses = members.map(ObjectIdentifier.init)
  }

  var count: Int { addresses.count }

  /// Whether `members` is these and some more. An array of objects is an array of their addresses.
  func isProperPrefix(of members: [some AnyObject]) -> Bool {
    guard count < members.count else { return false }
    return addresses.withUnsafeBytes { old in
      members.withUnsafeBytes { new in
        guard let left = old.baseAddress, let right = new.baseAddress else { return true }
        return memcmp(left, right, old.count) == 0
      }
    }
  }

  mutating func grow(to members: [some AnyObject], deletions: Int) {
    addresses += members[count...].map(ObjectIdentifier.init)
    (array, self.deletions) = (members, deletions)
  }
}
