import Larder
import TestSupport
import Testing

/// Lists that are long enough to be changed one member at a time.
@Suite struct LongListTests {
  @Model final class Shelf {
    var id: Int
    @Relationship(inverse: \Item.shelf) var items: [Item] = []

    init(_ id: Int) {
      self.id = id
    }
  }

  @Model final class Item {
    var id: Int
    var shelf: Shelf?
    @Relationship(inverse: \Label.items) var labels: [Label] = []

    init(_ id: Int) {
      self.id = id
    }
  }

  @Model final class Label {
    var id: Int
    var name: String = ""
    var items: [Item] = []

    init(_ id: Int) {
      self.id = id
    }
  }

  struct Expected: Equatable {
    var shelves: [[Int]] = [Array(0..<40), Array(40..<70)]
    /// The first three labels have many items, and the first item has many labels.
    var labels: [[Int]] = (0..<30).map { $0 < 3 ? Array(0..<50) : [0] }
    var living: [Int] = Array(0..<100)

    func labels(of item: Int) -> [Int] { labels.indices.filter { labels[$0].contains(item) } }

    mutating func unshelve(_ item: Int) { shelves = shelves.map { $0.filter { $0 != item } } }
  }

  struct Scene {
    let context: ModelContext
    let shelves: [Shelf]
    let labels: [Label]
    let items: [Int: Item]

    init(_ store: DocumentStore) throws {
      context = ModelContext(store)
      (shelves, labels) = (try context.fetch(Shelf.self), try context.fetch(Label.self))
      items = Dictionary(uniqueKeysWithValues: try context.fetch(Item.self).map { ($0.id, $0) })
    }

    func item(_ id: Int) -> Item { items[id] ?? Item(id) }
  }

  struct Abandoned: Error {}

  /// Each insert halves the room at one place, until the members around it have to be spread out.
  @Test(arguments: SeededGenerator.seeds(4))
  func insertsThatCrowdOnePlaceKeepTheirOrder(seed: UInt64) throws {
    var random = SeededGenerator(seed: seed)
    let store = try DocumentStore.temporary(for: Shelf.self, Label.self)
    var expected = Array(0..<40)
    try fill(store, as: Expected(shelves: [expected], labels: [expected]))
    let scene = try Scene(store)
    let (shelf, label) = (scene.shelves[0], scene.labels[0])
    var lastID = 1000
    func insert(_ count: Int, into ids: inout [Int]) {
      for _ in 0..<count {
        let place = [ids.count - 1, ids.count / 2, 20, ids.count - 10][Int(seed % 4)]
        if random.oneIn(40) { scene.context.delete(shelf.items[place - 1]) }
        if shelf.items.count < ids.count { ids.remove(at: place - 1) }
        lastID += 1
        let item = Item(lastID)
        shelf.items.insert(item, at: place - 1)
        label.items.insert(item, at: place - 1)
        ids.insert(lastID, at: place - 1)
      }
      #expect(shelf.items.map(\.id) == ids && label.items.map(\.id) == ids)
    }
    for _ in 0..<3 {
      insert(60, into: &expected)
      var abandoned = expected
      try? scene.context.savepoint {
        insert(90, into: &abandoned)
        throw Abandoned()
      }
      insert(10, into: &expected)
      try scene.context.save()
      let fresh = try Scene(store)
      #expect(fresh.shelves[0].items.map(\.id) == expected)
      #expect(fresh.labels[0].items.map(\.id) == expected)
    }
  }

  @Test(arguments: [true, false])
  func aMemberThatGoesBesideADeletedOneKeepsItsPlace(swaps: Bool) throws {
    let store = try DocumentStore.temporary(for: Shelf.self, Label.self)
    try fill(store, as: Expected())
    let scene = try Scene(store)
    let shelf = scene.shelves[0]
    // These leave less than 1 between the ranks there.
    for id in 200..<230 { shelf.items.insert(Item(id), at: id - 190) }
    try scene.context.save()
    scene.context.delete(shelf.items[39])
    try scene.context.save()
    if swaps { shelf.items.swapAt(39, 50) } else { shelf.items.insert(Item(300), at: 39) }
    try scene.context.save()
    #expect(try Scene(store).shelves[0].items.map(\.id) == shelf.items.map(\.id))
  }

  @Test func eachRetryAfterARollbackFindsALongListAsItIsStored() throws {
    let store = try DocumentStore.temporary(for: Shelf.self, Label.self)
    try fill(store, as: Expected())
    let context = ModelContext(store)
    let shelf = try #require(try context.get(Shelf.self, id: 0))
    for round in 0..<6 {
      context.insert(Item(500))
      #expect(shelf.items.count == 40 + round)
      try store.perform { try $0.get(Shelf.self, id: 0)?.items.append(Item(200 + round)) }
      context.rollback()
    }
  }

  @Test func aRefreshedMemberLeavesOrMovesInAListOnlyIfTheStoreSaysSo() throws {
    let store = try DocumentStore.temporary(for: Shelf.self, Label.self)
    try fill(store, as: Expected())
    let scene = try Scene(store)
    let (shelf, items) = (scene.shelves[0], scene.shelves[0].items)
    try scene.context.refresh(items[5])
    shelf.items.insert(try #require(scene.items[99]), at: 5)
    try scene.context.save()
    var expected = Array(0..<5) + [99] + Array(5..<40)
    #expect(try Scene(store).shelves[0].items.map(\.id) == expected)

    try store.perform { other in
      let same = try other.require(Shelf.self, 0)
      same.items.append(same.items.removeFirst())
      try other.require(Item.self, 1).shelf = nil
    }
    for item in items.prefix(2) { try scene.context.refresh(item) }
    expected = expected.dropFirst(2) + [0]
    #expect(shelf.items.map(\.id) == expected)
    shelf.items.append(shelf.items.removeFirst())
    try scene.context.refresh(items[2])
    #expect(shelf.items.map(\.id) == expected)
  }

  @Test(arguments: [(3, 20), (20, 3), (38, 39), (39, 0), (0, 39)])
  func twoAssignmentsSwapChildrenAndOneAloneIsRefused(first: Int, second: Int) throws {
    let store = try DocumentStore.temporary(for: Shelf.self, Label.self)
    try fill(store, as: Expected())
    let scene = try Scene(store)
    let (shelf, moved) = (scene.shelves[0], scene.item(first))
    shelf.items[first] = shelf.items[second]
    #expect(throws: StoreError.self) { try scene.context.save() }
    shelf.items[second] = moved
    try scene.context.save()
    var expected = Array(0..<40)
    expected.swapAt(first, second)
    #expect(try Scene(store).shelves[0].items.map(\.id) == expected)
  }

  @Test(arguments: [6, 40], [true, false])
  func aChangeOfLengthHalfwayThroughAMoveLosesNoOtherMember(count: Int, removes: Bool) throws {
    let store = try DocumentStore.temporary(for: Shelf.self, Label.self)
    try fill(store, as: Expected(shelves: [Array(0..<count)], labels: [Array(0..<count)]))
    let scene = try Scene(store)
    let (old, added) = (scene.shelves[0].items, Item(500))
    func move(in assign: ((inout [Item]) -> Void) -> Void) {
      assign { $0[0] = old[1] }
      assign { $0[1] = old[2] }
      assign { if removes { $0.removeLast() } else { $0.insert(added, at: 4) } }
      assign { $0[2] = old[0] }
    }
    var plain = old
    move { $0(&plain) }
    move { $0(&scene.shelves[0].items) }
    move { $0(&scene.labels[0].items) }
    try scene.context.save()
    let stored = try Scene(store)
    #expect(stored.shelves[0].items.map(\.id) == plain.map(\.id))
    #expect(stored.labels[0].items.map(\.id) == plain.map(\.id))
  }

  @Test func insertsThatCrowdARepeatedChildLeaveItItsPlace() throws {
    let store = try DocumentStore.temporary(for: Shelf.self, Label.self)
    try fill(store, as: Expected())
    let scene = try Scene(store)
    let (shelf, old) = (scene.shelves[0], scene.shelves[0].items)
    shelf.items[10] = old[30]
    for id in 200..<280 { shelf.items.insert(Item(id), at: 11) }
    shelf.items[110] = old[10]
    try scene.context.save()
    let rest = Array(11..<30) + [10] + Array(31..<40)
    #expect(
      try Scene(store).shelves[0].items.map(\.id) == Array(0..<10) + [30] + (200..<280).reversed()
        + rest)
  }

  /// Children that a file gave have no ranks, or may share one.
  @Test(arguments: ["", #","shelf$rank":7"#])
  func childrenAreReversedOneAssignmentAtATimeWhateverTheirRanks(rank: String) throws {
    try TestStore.with(Shelf.self, Label.self) { store, test in
      try test.load(#"{"id":0}"#, into: Shelf.collection)
      try test.load(
        (0..<40).map { #"{"id":\#($0),"shelf":0\#(rank)}"# }.joined(), into: Item.collection)
      let scene = try Scene(store)
      let (shelf, old) = (scene.shelves[0], scene.shelves[0].items)
      for place in 0..<40 {
        shelf.items[place] = old[39 - place]
        if place == 10 { shelf.items.append(Item(40)) }
      }
      try scene.context.save()
      #expect(try Scene(store).shelves[0].items.map(\.id) == (0..<40).reversed() + [40])
    }
  }

  @Test func aQueryInsideAJoinDoesNotTakeAwayTheListsThatItReads() throws {
    let store = try DocumentStore.temporary(for: Shelf.self, Label.self)
    try fill(store, as: Expected())
    let scene = try Scene(store)
    let (context, label) = (scene.context, scene.labels[1])
    label.name = "first"
    var visited: [Int] = []
    try context.forEach(Item.where(.any(\.labels, \.id == 1))) { item in
      visited.append(item.id)
      label.name += "!"
      _ = try context.count(Label.where(\.name == label.name))
    }
    #expect(visited == Array(0..<50))
  }

  @Test func eachUpsertOfAParentReachesItsNewChildrenEvenAfterAnUndo() throws {
    let store = try DocumentStore.temporary(for: Shelf.self, Label.self)
    try fill(store, as: Expected())
    let context = ModelContext(store)
    let shelf = try #require(try context.get(Shelf.self, id: 0))
    for id in [200, 201] {
      shelf.items.append(Item(id))
      try? context.savepoint {
        context.upsert(shelf)
        throw Abandoned()
      }
      context.upsert(shelf)
      // A child that was left as an insert would meet this one.
      try store.perform { $0.insert(Item(id)) }
    }
    try context.save()
    #expect(try Scene(store).shelves[0].items.map(\.id) == Array(0..<40) + [200, 201])
  }

  @Test(arguments: [6, 40])
  func aChildThatIsInsertedAgainAfterItsDeleteWasSavedKeepsItsPlace(count: Int) throws {
    let store = try DocumentStore.temporary(for: Shelf.self, Label.self)
    try fill(store, as: Expected(shelves: [Array(0..<count)], labels: []))
    let scene = try Scene(store)
    let item = scene.shelves[0].items[3]
    #expect(item.shelf === scene.shelves[0])
    scene.context.delete(item)
    try scene.context.save()
    scene.context.insert(item)
    try scene.context.save()
    #expect(try Scene(store).shelves[0].items.map(\.id) == Array(0..<count))
  }

  @Test(arguments: [6, 40])
  func repeatsAndDeletedMembersGoFromShortAndLongListsAlike(count: Int) throws {
    let store = try DocumentStore.temporary(for: Shelf.self, Label.self)
    try fill(store, as: Expected(shelves: [Array(0..<count)], labels: [Array(0..<count)]))
    let scene = try Scene(store)
    let (shelf, label) = (scene.shelves[0], scene.labels[0])
    label.items[2] = scene.item(3)
    label.items.remove(at: 0)
    try scene.context.save()
    #expect(label.items.map(\.id) == [1] + Array(3..<count))

    scene.context.delete(shelf.items[4])
    shelf.items.insert(scene.item(0), at: 2)
    scene.context.insert(scene.item(4))
    #expect(scene.item(4).shelf == nil)
  }

  @Model final class Mix {
    var id: Int
    var plays: Int = 0
    @Relationship(.oneWay) var items: [Item] = []
    var itemIDs: [Int] { items.map(\.id) }

    static let schema: Schema<Mix> = [.field(\.itemIDs, "items")]

    init(_ id: Int) {
      self.id = id
    }
  }

  @Test func aPropertyThatIsNamedForALongListFindsItPending() throws {
    let context = ModelContext(try DocumentStore.temporary(for: Mix.self))
    let mix = Mix(1)
    mix.items = (0..<40).map(Item.init)
    context.insert(mix)
    #expect(try context.update(Mix.all, .increment(\.plays)) == 1)
    #expect(try context.fetch(Mix.all.select(\.itemIDs)) == [Array(0..<40)])
  }

  @Test func aSortByRelatedModelsDoesNotKeepTheContext() throws {
    let store = try DocumentStore.temporary(for: Shelf.self, Label.self)
    try fill(store, as: Expected())
    weak var freed: ModelContext?
    do {
      let scene = try Scene(store)
      freed = scene.context
      scene.item(0).shelf = nil
      scene.labels[0].name = "changed"
      #expect(try scene.context.first(Label.all.sorted(by: .count(\.items)))?.id == 3)
    }
    #expect(freed == nil)
  }

  @Test func aLongListOutsideAContextIsEditedAndStored() throws {
    let store = try DocumentStore.temporary(for: Shelf.self, Label.self)
    let (label, items) = (Label(0), (0..<40).map(Item.init))
    for item in items { label.items.append(item) }
    label.items.remove(at: 7)
    label.items.append(items[3])
    label.items.removeFirst(2)
    try store.write { tx in
      for item in items { try tx.insert(item) }
      try tx.insert(label)
    }
    let stored = try store.read { try $0.get(Label.self, id: 0)?.items.map(\.id) }
    #expect(stored == (2..<40).filter { $0 != 7 } + [3])
  }

  @Test(arguments: [3, 40])
  func emptyingAListDropsItsDeletedMembersAndAppendingDoesNot(count: Int) throws {
    let store = try DocumentStore.temporary(for: Shelf.self, Label.self)
    try fill(store, as: Expected(shelves: [Array(0..<count), Array(50..<50 + count)], labels: []))
    let scene = try Scene(store)
    let (emptied, kept) = (try #require(scene.items[1]), try #require(scene.items[51]))
    _ = scene.shelves.map(\.items)
    for item in [emptied, kept] { scene.context.delete(item) }
    scene.shelves[0].items = []
    scene.shelves[1].items.append(try #require(scene.items[99]))
    for item in [emptied, kept] { scene.context.insert(item) }
    try scene.context.save()
    #expect(
      try Scene(store).shelves.map { $0.items.map(\.id) } == [[], Array(50..<50 + count) + [99]])
  }

  func fill(_ store: DocumentStore, as expected: Expected) throws {
    try store.perform { context in
      let items = expected.living.map(Item.init)
      for item in items { context.insert(item) }
      for (id, members) in expected.shelves.enumerated() {
        let shelf = Shelf(id)
        shelf.items = members.map { items[$0] }
        context.insert(shelf)
      }
      for (id, members) in expected.labels.enumerated() {
        let label = Label(id)
        label.items = members.map { items[$0] }
        context.insert(label)
      }
    }
  }
}
