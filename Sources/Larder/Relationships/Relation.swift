import LarderPlatform

/// What one relationship property of one object holds.
final class Relation {
  /// The part that a rollback restores.
  struct Contents {
    /// The field's JSON, for as long as it is the truth. It outlasts a load, but not a change.
    var storedIDs: [UInt8]?
    /// Nil until loaded. It may hold deleted models, which the getter hides.
    var members: [any ClassModel]?
    /// For the child in a one-to-many: its place among its siblings, if that is known.
    var rank: Double?
  }

  struct WeakModel {
    weak var model: (any ClassModel)?
  }

  /// The members that a filtered prefetch has picked.
  struct Shown {
    let ids: [DocumentID]
    /// Nil once a context has let go of them.
    var members: [any ClassModel]?
  }

  var contents: Contents {
    didSet { (typed, membership) = (nil, nil) }
  }

  /// Nil if the getter gives every member.
  var shown: Shown? {
    didSet { typed = nil }
  }
  /// Objects to use for ids in `storedIDs` that no store may have yet.
  var known: [DocumentID: WeakModel] = [:]
  /// Those of `known` that nothing else may be holding.
  var carried: [any ClassModel] = []
  /// Why the last load failed.
  var failure: (any Error)?
  /// Why a change that was made to it cannot be saved.
  var refusal: StoreError?
  var typed: VisibleMembers?
  private var membership: Set<ObjectIdentifier>?

  init(_ contents: Contents) {
    self.contents = contents
  }

  var ids: [DocumentID] {
    guard let json = contents.storedIDs else { return contents.members?.map(\.documentID) ?? [] }
    return json.withView(\.linkedIDs)
  }

  /// The objects at hand, whether or not the relationship is loaded.
  var objects: [any ClassModel] { contents.members ?? known.values.compactMap(\.model) }

  func contains(_ model: any ClassModel) -> Bool {
    guard let members = contents.members else { return false }
    guard members.count > 16 else { return members.contains { $0 === model } }
    if membership == nil { membership = Set(members.map { ObjectIdentifier($0) }) }
    return membership?.contains(ObjectIdentifier(model)) == true
  }

  /// Adds to a loaded relationship in constant time.
  func append(_ model: any ClassModel) {
    var kept = membership.take()
    kept?.insert(ObjectIdentifier(model))
    contents.members?.append(model)
    contents.storedIDs = nil
    membership = kept
  }

  /// Lets go of the objects, and keeps their ids.
  func unload(isToMany: Bool) {
    guard let members = contents.members else { return }
    contents.storedIDs =
      contents.storedIDs ?? Self.json(of: members.map(\.idJSON), isToMany: isToMany)
    contents.members = nil
  }

  static func json(of ids: [[UInt8]], isToMany: Bool) -> [UInt8] {
    isToMany
      ? [.openBracket] + ids.joined(separator: [.comma]) + [.closeBracket]
      : ids.first ?? RawJSON.null.bytes
  }
}

extension Model {
  var idJSON: [UInt8] { id.json }
}

extension ModelID {
  var json: [UInt8] {
    if let integer = self as? Int { return Array(String(integer).utf8) }
    // Every kind of id can be written.
    return (try? storedJSON(of: self)) ?? []
  }
}
