/// What one relationship property of one object holds.
final class Relation {
  enum Members {
    case unloaded
    case listed([any ClassModel])
    /// A long list that is being changed one member at a time.
    case indexed(MemberList)
  }

  /// The part that a rollback restores.
  struct Contents {
    /// The field's JSON, for as long as it is the truth. It outlasts a load, but not a change.
    var storedIDs: StoredIDs?
    /// For the child in a one-to-many: its place among its siblings, if that is known.
    var rank: Double?
    fileprivate var held: Members

    init(storedIDs: StoredIDs? = nil, members: [any ClassModel]? = nil, rank: Double? = nil) {
      (self.storedIDs, self.rank, held) = (
        storedIDs, rank, members.map(Members.listed) ?? .unloaded
      )
    }

    var isLoaded: Bool { if case .unloaded = held { false } else { true } }

    /// Nil until loaded. It may hold deleted models, which the getter hides.
    var members: [any ClassModel]? {
      get {
        switch held {
        case .unloaded: nil
        case .listed(let members): members
        case .indexed(let list): list.all
        }
      }
      set { held = newValue.map(Members.listed) ?? .unloaded }
    }

    var list: MemberList? { if case .indexed(let list) = held { list } else { nil } }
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

  /// Objects to use for ids in `storedIDs` that no store may have yet.
  struct Unstored {
    var known: [DocumentID: WeakModel] = [:]
    /// Those of `known` that nothing else may be holding.
    var carried: [any ClassModel] = []
  }

  /// What few relations have, and the others are quicker to make and free without.
  private final class Rare {
    var shown: Shown?
    var unstored: Unstored?
    var failure: (any Error)?
    var refusal: (any Error)?
    var unindexed: [(key: DocumentKey, isHeld: Bool)]?
  }

  /// A list up to this long is simply searched, and copied for an undo.
  static var shortCount: Int { 16 }

  /// That of its property.
  let position: Int
  /// Another relationship of the same object.
  var next: Relation?
  /// What the getter last gave for a list that is not indexed, and the mark in the context's deletions then.
  var given: (array: AnyObject, deletions: Int)?
  private var rare: Rare?
  @exclusivity(unchecked) private var own: Contents

  init(at position: Int, _ contents: Contents) {
    (self.position, own) = (position, contents)
  }

  var contents: Contents {
    get { own }
    set {
      own = newValue
      given = nil
      rare?.unindexed = nil
    }
  }

  /// Nil if the getter gives every member.
  var shown: Shown? {
    get { rare?.shown }
    set {
      if newValue != nil && rare == nil { rare = Rare() }
      rare?.shown = newValue
      given = nil
    }
  }

  /// Nil once it has loaded.
  var unstored: Unstored? {
    get { rare?.unstored }
    set {
      if newValue != nil && rare == nil { rare = Rare() }
      rare?.unstored = newValue
    }
  }

  /// Why the last load failed.
  var failure: (any Error)? {
    get { rare?.failure }
    set {
      if newValue != nil && rare == nil { rare = Rare() }
      rare?.failure = newValue
    }
  }

  /// Why a change that was made to it cannot be saved.
  var refusal: (any Error)? {
    get { rare?.refusal }
    set {
      if newValue != nil && rare == nil { rare = Rare() }
      rare?.refusal = newValue
    }
  }

  /// The members that have come and gone since a `HolderIndex` looked; nil if it must look at all of them.
  var unindexed: [(key: DocumentKey, isHeld: Bool)]? {
    get { rare?.unindexed }
    set {
      if newValue != nil && rare == nil { rare = Rare() }
      rare?.unindexed = newValue
    }
  }

  var isLoaded: Bool { own.isLoaded }

  var isLong: Bool {
    own.storedIDs?.isLong ?? (own.list?.count ?? own.members?.count ?? 0 > Self.shortCount)
  }

  /// Whether it is loaded, and holds a model twice.
  var hasRepeats: Bool {
    if let list = own.list { return list.repeatCount > 0 }
    let members = own.members ?? []
    return Set(members.map { ObjectIdentifier($0) }).count < members.count
  }

  var rank: Double? {
    get { own.rank }
    set { own.rank = newValue }
  }

  var ids: [DocumentID] { own.storedIDs?.ids ?? own.members?.map(\.documentID) ?? [] }

  /// The objects at hand, whether or not the relationship is loaded.
  var objects: [any ClassModel] { own.members ?? unstored?.known.values.compactMap(\.model) ?? [] }

  /// Whether it holds no object, and is its object's last relationship.
  @inline(__always) var isOnlyIDs: Bool { !isLoaded && rare == nil && next == nil }

  /// Takes the rank that a document has, unless it has one.
  func offer(rank: Double) { if own.rank == nil { own.rank = rank } }

  func contains(_ model: any ClassModel) -> Bool {
    switch own.held {
    case .unloaded: false
    case .listed(let members): members.contains { $0 === model }
    case .indexed(let list): list.contains(model)
    }
  }

  /// The members as a `MemberList`, which they become; nil if they are few or not loaded.
  func indexed(mayGoByKey: Bool) -> MemberList? {
    if case .listed(let members) = own.held, members.count > Self.shortCount {
      (own.held, given) = (.indexed(MemberList(members, mayGoByKey: mayGoByKey)), nil)
    }
    return own.list
  }

  /// Adds an entry to a list, or takes it out, and makes that list what it holds.
  func apply(_ entry: MemberList.Entry, isAdded: Bool, to list: MemberList, storedIDs: StoredIDs?) {
    if own.list !== list { contents.held = .indexed(list) }
    if isAdded { list.insert(entry) } else { list.remove(entry) }
    own.storedIDs = storedIDs
    rare?.unindexed?.append((entry.member.documentID.key, list.contains(entry.member)))
    if unindexed?.count ?? 0 > list.count { unindexed = nil }
  }

  /// Adds to the end of a loaded relationship.
  func append(_ member: any ClassModel) {
    guard let list = indexed(mayGoByKey: false), let entry = list.entry(appending: member) else {
      contents = Contents(members: (own.members ?? []) + [member])
      return
    }
    apply(entry, isAdded: true, to: list, storedIDs: nil)
  }

  /// Lets go of the objects, and keeps their ids.
  func unload(isToMany: Bool) {
    guard let members = own.members else { return }
    contents = Contents(
      storedIDs: own.storedIDs ?? StoredIDs(of: members, isToMany: isToMany), rank: own.rank)
  }

  /// Has a later load use these objects for their ids. It keeps them alive if it `carries` them.
  func remember(_ members: [any ClassModel], carries: Bool) {
    guard !members.isEmpty else { return }
    var kept = unstored.take() ?? Unstored()
    for member in members { kept.known[member.documentID] = WeakModel(model: member) }
    if carries { kept.carried += members }
    unstored = kept
  }
}
