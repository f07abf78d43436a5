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
  }

  /// Whether it is kept in the order of its members' keys, as the inverse side of a many-to-many is.
  let goesByKey: Bool
  private var members: [Place: any ClassModel] = [:]
  /// A one-way list can hold a model twice.
  private var places: [ObjectIdentifier: [Place]] = [:]
  private var lastPlace: Place = Place(high: 1 << 63, low: 0)
  private let everyone: MemberArray<any ClassModel> = MemberArray()
  /// The members that are not deleted, in the property's own type, and the mark in the context's deletions.
  private var visible: (array: any MemberChanges, deletions: Int)?

  /// The places of the deleted members that it leaves out, as of its last update.
  private var hidden: Set<Place> = []

  init(_ listed: [any ClassModel], mayGoByKey: Bool) {
    let keys = mayGoByKey ? listed.map(\.documentID.key) : []
    goesByKey = mayGoByKey && zip(keys, keys.dropFirst()).allSatisfy(<)
    members.reserveCapacity(listed.count)
    for (position, member) in listed.enumerated() {
      insert(Entry(member: member, place: goesByKey ? keys[position] : nextPlace))
    }
  }

  var count: Int { members.count }

  /// Every member, deleted ones included.
  var all: [any ClassModel] { everyone.elements { members[$0] } }

  func contains(_ member: any ClassModel) -> Bool { places[ObjectIdentifier(member)] != nil }

  func entries(of member: any ClassModel) -> [Entry] {
    places[ObjectIdentifier(member)]?.map { Entry(member: member, place: $0) } ?? []
  }

  func entry(at place: Place) -> Entry? { members[place].map { Entry(member: $0, place: place) } }

  /// Where a new member goes: last, or by its key. Nil if another has that key.
  func entry(appending member: any ClassModel) -> Entry? {
    let place = goesByKey ? member.documentID.key : nextPlace
    return members[place] == nil ? Entry(member: member, place: place) : nil
  }

  /// Where a new member goes to come just before another, and the member before that; nil if there is no room.
  func entry(inserting member: any ClassModel, before next: Place) -> (Entry, after: Entry?)? {
    everyone.settle { members[$0] }
    let previous = everyone.place(before: next)
    let high = UInt128(next.high) << 64 | UInt128(next.low)
    let low = previous.map { UInt128($0.high) << 64 | UInt128($0.low) } ?? high - 2 << 64
    guard !goesByKey && high - low > 1 else { return nil }
    let middle = low + (high - low) / 2
    let place = Place(high: UInt64(middle >> 64), low: UInt64(truncatingIfNeeded: middle))
    return (Entry(member: member, place: place), previous.flatMap(entry(at:)))
  }

  func insert(_ entry: Entry) {
    members[entry.place] = entry.member
    places[ObjectIdentifier(entry.member), default: []].append(entry.place)
    if !goesByKey { lastPlace = max(lastPlace, entry.place) }
    didChange(entry.place)
  }

  func remove(_ entry: Entry) {
    let id = ObjectIdentifier(entry.member)
    members[entry.place] = nil
    if let position = places[id]?.lastIndex(of: entry.place) { places[id]?.remove(at: position) }
    if places[id]?.isEmpty == true { places[id] = nil }
    didChange(entry.place)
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

  private func didChange(_ place: Place) {
    everyone.didChange(place)
    visible?.array.didChange(place)
    // Changes that nobody reads must not pile up.
    if everyone.changeCount > 2 * count + 64 { everyone.settle { members[$0] } }
    if visible?.array.changeCount ?? 0 > 2 * count + 64 { visible = nil }
  }
}
