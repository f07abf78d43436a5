/// How the rules apply to one write. It is an argument of that write, and of no other.
package enum WritePolicy {
  /// A clash is refused at once, and an expired document that is in the way is swept first.
  case ordinary
  /// Uniqueness is judged on the final state, so that two documents can swap values.
  case unitOfWork
  /// The documents come from a dump, so they may link to expired ones.
  case restoring
  /// For migrations and Larder's own rewriting. Nothing counts as expired, and uniqueness is judged
  /// on the final state.
  case maintenance

  var judgesUniquenessAtEnd: Bool { self == .unitOfWork || self == .maintenance }
  var seesExpiry: Bool { self != .maintenance }
}

/// What a write requires of the document that has its id.
package enum WriteMode {
  case insert, update, upsert
  /// Like `insert`, but an identical document is no conflict.
  case insertUnlessIdentical
}
