/// A long list of related objects, where adding, removing and finding one do not visit the others.
///
/// Each entry has a place, and the list is in the order of those. Arrays of it are brought up to date
/// only when they are read.
final class MemberList {
  /// A member's own key in a list that `goesByKey`; otherwise a number with wide gaps on both sides.
  typealias Place = DocumentKey

  struct Entry {
    let member: any ClassModel
    let place: Place
    /// For a child that a list holds again: the rank of this place, since its own is that of another.
    var repeatRank: Double?
  }

  typealias Move = (from: Place, to: Place)

  /// Whether it is kept in the order of its members' keys, as the inverse side of a many-to-many is.
  let goesByKey: Bool
  private var members: [Place: any ClassModel] = [:]
  /// A one-way list can hold a model twice.
  private var places: [ObjectIdentifier: Set<Place>] = [:]
  private var repeatRanks: [Place: Double] = [:]
  /// No entry has had a greater `repeatRank`.
  private(set) var greatestRepeatRank: Double?
  private var lastPlace: Place = Place(high: 1 << 63, low: 0)
  private let everyone: MemberArray<any ClassModel> = MemberArray()
  /// The members that are not deleted, in the property's own type, and the mark in the context's deletions.
  private var visible: (array: any MemberChanges, deletions: Int)?

  /// The places of the deleted members that it leaves out, as of its last update.
  private var hidden: Set<Place> = []

  /// The members that have come since an upsert looked, and the mark in the context's deletions then.
  private var newcomers: (members: Set<ObjectIdentifier>, deletions: Int)?

  init(_ listed: [any ClassModel], mayGoByKey: Bool) {
    let keys = mayGoByKey ? listed.map(\.documentID.key) : []
    goesByKey = mayGoByKey && zip(keys, keys.dropFirst()).allSatisfy(<)
    members.reserveCapacity(listed.count)
    for (position, member) in listed.enumerated() {
      insert(Entry(member: member, place: goesByKey ? keys[position] : nextPlace))
    }
  }

  var count: Int { members.count }

  /// How many entries have a member that another has too.
  var repeatCount: Int { members.count - places.count }

  /// Whether each of those has a `repeatRank`.
  var hasRankedRepeats: Bool { repeatRanks.count == repeatCount }

  /// Every member, deleted ones included.
  var all: [any ClassModel] { everyone.elements { members[$0] } }

  func contains(_ member: any ClassModel) -> Bool { places[ObjectIdentifier(member)] != nil }

  func entries(of member: any ClassModel) -> [Entry] {
    places[ObjectIdentifier(member)]?.sorted().compactMap(entry(at:)) ?? []
  }

  /// Any other entry of the same member.
  func twin(of entry: Entry) -> Entry? {
    places[ObjectIdentifier(entry.member)]?.first { $0 != entry.place }.flatMap(entry(at:))
  }

  func entry(at place: Place) -> Entry? {
    members[place].map { Entry(member: $0, place: place, repeatRank: repeatRanks[place]) }
  }

  /// Where a new member goes: last, or by its key. Nil if another has that key.
  func entry(appending member: any ClassModel) -> Entry? {
    let place = goesByKey ? member.documentID.key : nextPlace
    return members[place] == nil ? Entry(member: member, place: place) : nil
  }

  /// The places of the members that come before another, in order. It must not be kept across a change.
  func places(before next: Place) -> ArraySlice<Place> {
    everyone.settle { members[$0] }
    return everyone.places(before: next)
  }

  /// That of the entry that follows the one at this place.
  func place(after own: Place) -> Place? {
    let position = places(before: own).count + 1
    return position < everyone.places.count ? everyone.places[position] : nil
  }

  /// Where a new member goes to come just before another, once any others have made these moves.
  ///
  /// The list must not go by key.
  func place(before next: Place) -> (place: Place, moves: [Move]) {
    let (earlier, high) = (places(before: next), next.number)
    func low(_ length: Int) -> UInt128 {
      length < earlier.count
        ? earlier[earlier.count - 1 - length].number : high - UInt128(length + 2) << 64
    }
    guard high - low(0) < 2 else { return (Place(number: high - (high - low(0)) / 2), []) }
    let length = Spacing.lengthOfRun(of: earlier.count) { Double(high - low($0)) }
    let step = (high - low(length)) / UInt128(length + 2)
    let moves = earlier.suffix(length).reversed().enumerated().map {
      (from: $1, to: Place(number: high - step * UInt128($0 + 2)))
    }
    return (Place(number: high - step), moves)
  }

  /// Gives members other places, which must leave the list in the same order.
  func move(_ moves: [Move]) {
    everyone.settle { members[$0] }
    everyone.move(moves)
    if visible?.array.changeCount == 0 { visible?.array.move(moves) } else { visible = nil }
    let moving = moves.compactMap { move in
      entry(at: move.from).map {
        (entry: $0, to: move.to, isHidden: hidden.remove(move.from) != nil)
      }
    }
    for (entry, _, _) in moving { forget(entry) }
    for (entry, place, isHidden) in moving {
      remember(Entry(member: entry.member, place: place, repeatRank: entry.repeatRank))
      if isHidden { hidden.insert(place) }
    }
  }

  func insert(_ entry: Entry) {
    remember(entry)
    didChange(entry.place)
    lookAgain(at: CollectionOfOne(entry.member))
  }

  func remove(_ entry: Entry) {
    forget(entry)
    didChange(entry.place)
    if !contains(entry.member) { newcomers?.members.remove(ObjectIdentifier(entry.member)) }
  }

  /// The members that have come, or come back from a delete, since this was last asked, in order.
  func takeNewcomers(deletions: DeletionLog) -> [any ClassModel] {
    defer { newcomers = ([], deletions.mark) }
    guard let newcomers, let toggled = deletions.since(newcomers.deletions), toggled.count <= count
    else { return all }
    return newcomers.members.union(toggled).compactMap { places[$0]?.first }.sorted().compactMap {
      members[$0]
    }
  }

  /// Counts these among the newcomers.
  func lookAgain(at members: some Sequence<any ClassModel>) {
    newcomers?.members.formUnion(members.lazy.map { ObjectIdentifier($0) })
  }

  /// The members that are not deleted, brought up to date.
  func visibleArray<Target: ClassModel>(of type: Target.Type, deletions: DeletionLog?)
    -> MemberArray<Target>
  {
    var array = MemberArray<Target>()
    let mark = deletions?.mark ?? -1
    if let visible, let known = visible.array as? MemberArray<Target>,
      let toggled = visible.deletions == mark ? [] : deletions?.since(visible.deletions),
      toggled.count <= count
    {
      array = known
      for id in toggled { for place in places[id] ?? [] { array.didChange(place) } }
    } else {
      hidden = []
      for place in members.keys { array.didChange(place) }
    }
    visible = (array, mark)
    array.settle(visibleMember)
    return array
  }

  func visibleMember<Target: ClassModel>(at place: Place) -> Target? {
    guard let member = members[place], member._state.isDeleted else {
      if !hidden.isEmpty { hidden.remove(place) }
      return members[place] as? Target
    }
    hidden.insert(place)
    return nil
  }

  /// The entries of deleted members. The visible array must be up to date.
  var hiddenEntries: [Entry] { hidden.sorted().compactMap(entry(at:)) }

  /// Lets go of the array that the getter has just given, so that changing it needs no copy.
  func lendVisibleArray() { visible?.array.dropElements() }

  func forgetVisibleArray() { visible = nil }

  private var nextPlace: Place { Place(high: lastPlace.high + 1, low: 0) }

  private func remember(_ entry: Entry) {
    members[entry.place] = entry.member
    places[ObjectIdentifier(entry.member), default: []].insert(entry.place)
    if !goesByKey { lastPlace = max(lastPlace, entry.place) }
    guard let rank = entry.repeatRank else { return }
    repeatRanks[entry.place] = rank
    greatestRepeatRank = max(greatestRepeatRank ?? rank, rank)
  }

  private func forget(_ entry: Entry) {
    let id = ObjectIdentifier(entry.member)
    members[entry.place] = nil
    repeatRanks[entry.place] = nil
    places[id]?.remove(entry.place)
    if places[id]?.isEmpty == true { places[id] = nil }
  }

  private func didChange(_ place: Place) {
    everyone.didChange(place)
    visible?.array.didChange(place)
    // Changes that nobody reads must not pile up.
    if everyone.changeCount > 2 * count + 64 { everyone.settle { members[$0] } }
    if visible?.array.changeCount ?? 0 > 2 * count + 64 { visible = nil }
  }
}

extension MemberList.Place {
  fileprivate init(number: UInt128) {
    self.init(high: UInt64(number >> 64), low: UInt64(truncatingIfNeeded: number))
  }

  fileprivate var number: UInt128 { UInt128(high) << 64 | UInt128(low) }
}
