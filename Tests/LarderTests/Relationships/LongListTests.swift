import Larder
import TestSupport
import Testing

/// Lists that are long enough to be changed one member at a time, beside plain arrays of ids.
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

  private struct Expected: Equatable {
    var shelves: [[Int]] = [Array(0..<40), Array(40..<70)]
    /// The first three labels have many items, and the first item has many labels.
    var labels: [[Int]] = (0..<30).map { $0 < 3 ? Array(0..<50) : [0] }
    var living: [Int] = Array(0..<100)

    func labels(of item: Int) -> [Int] { labels.indices.filter { labels[$0].contains(item) } }

    mutating func unshelve(_ item: Int) { shelves = shelves.map { $0.filter { $0 != item } } }
  }

  private struct Scene {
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

  private struct Abandoned: Error {}

  @Test(arguments: SeededGenerator.seeds(4))
  func bothSidesAgreeWithArraysThroughEditsUndoingAndSaving(seed: UInt64) throws {
    var (random, expected) = (SeededGenerator(seed: seed), Expected())
    let store = try DocumentStore.temporary(for: Shelf.self, Label.self)
    try fill(store, as: expected)
    var (scene, saved) = (try Scene(store), expected)
    for _ in 0..<120 {
      switch random.int(0...19) {
      case 0:
        scene.context.rollback()
        expected = saved
      case 1:
        try scene.context.save()
        saved = expected
        try check(Scene(store), against: saved)
        if random.oneIn(2) { scene = try Scene(store) }
      case 2...4:
        var abandoned = expected
        try? scene.context.savepoint {
          for _ in 0..<random.pick([1, 5, 80]) { change(scene, &abandoned, using: &random) }
          if random.oneIn(2) { try check(scene, against: abandoned) }
          throw Abandoned()
        }
      default: for _ in 0..<random.pick([1, 1, 3]) { change(scene, &expected, using: &random) }
      }
      if random.oneIn(5) { try check(scene, against: expected) }
    }
    try check(scene, against: expected)
  }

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

  private func fill(_ store: DocumentStore, as expected: Expected) throws {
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

  private func change(
    _ scene: Scene, _ expected: inout Expected, using random: inout SeededGenerator
  ) {
    let id = random.oneIn(4) ? expected.living[0] : random.pick(expected.living)
    let (shelf, label) = (random.int(0...1), random.int(0...(random.oneIn(2) ? 2 : 29)))
    guard let item = scene.items[id] else { preconditionFailure("It has not been deleted.") }
    let (isShelved, isLabelled) = (
      expected.shelves[shelf].contains(id), expected.labels[label].contains(id)
    )
    switch random.int(0...16) {
    case 0 where !isShelved, 1 where !isShelved:
      let place = random.pick([0, random.int(0...expected.shelves[shelf].count)])
      scene.shelves[shelf].items.insert(item, at: place)
      expected.unshelve(id)
      expected.shelves[shelf].insert(id, at: place)
    case 2 where !isShelved, 3 where !isShelved:
      if random.oneIn(2) {
        scene.shelves[shelf].items.append(item)
      } else {
        item.shelf = scene.shelves[shelf]
      }
      expected.unshelve(id)
      expected.shelves[shelf].append(id)
    case 4 where isShelved:
      if random.oneIn(2) {
        scene.shelves[shelf].items.removeAll { $0 === item }
      } else {
        item.shelf = nil
      }
      expected.unshelve(id)
    case 5 where !isLabelled, 6 where !isLabelled:
      let place = random.pick([
        expected.labels[label].count, random.int(0...expected.labels[label].count),
      ])
      if place == expected.labels[label].count && random.oneIn(2) {
        item.labels.append(scene.labels[label])
      } else {
        scene.labels[label].items.insert(item, at: place)
      }
      expected.labels[label].insert(id, at: place)
    case 7 where isLabelled:
      if random.oneIn(2) {
        item.labels.removeAll { $0.id == label }
      } else {
        scene.labels[label].items.removeAll { $0 === item }
      }
      expected.labels[label].removeAll { $0 == id }
    case 8 where id != 0:
      scene.context.delete(item)
      expected.unshelve(id)
      expected.labels = expected.labels.map { $0.filter { $0 != id } }
      expected.living.removeAll { $0 == id }
    case 9 where expected.shelves[shelf].count > 3:
      let places = (0..<2).map { _ in random.int(0...expected.shelves[shelf].count - 1) }
      scene.shelves[shelf].items.swapAt(places[0], places[1])
      expected.shelves[shelf].swapAt(places[0], places[1])
    case 12 where expected.labels[label].count > 3:
      let places = (0..<2).map { _ in random.int(0...expected.labels[label].count - 1) }
      scene.labels[label].items.swapAt(places[0], places[1])
      expected.labels[label].swapAt(places[0], places[1])
    case 13 where expected.shelves[shelf].count > 3, 14 where expected.shelves[shelf].count > 3:
      let last = expected.shelves[shelf].count - 1
      let places = (0..<random.pick([2, 2, 3])).map { _ in
        random.pick([0, last, random.int(0...last)])
      }
      Self.rotate(&expected.shelves[shelf], at: places) {
        scene.shelves[shelf].items[$0] = scene.item($1)
      }
    case 15 where expected.labels[label].count > 3:
      let places = (0..<2).map { _ in random.int(0...expected.labels[label].count - 1) }
      Self.rotate(&expected.labels[label], at: places) {
        scene.labels[label].items[$0] = scene.item($1)
      }
    case 16 where isShelved:
      let place = random.int(0...expected.shelves[shelf].count)
      scene.shelves[shelf].items.insert(item, at: place)
      expected.shelves[shelf].insert(id, at: place)
      if let again = expected.shelves[shelf].lastIndex(of: id) {
        expected.shelves[shelf].remove(at: again)
      }
    case 10 where !isShelved && !expected.shelves[shelf].isEmpty:
      let place = random.int(0...expected.shelves[shelf].count - 1)
      scene.shelves[shelf].items[place] = item
      expected.unshelve(id)
      expected.shelves[shelf][place] = id
    case 11 where !isLabelled && !expected.labels[label].isEmpty:
      let place = random.int(0...expected.labels[label].count - 1)
      scene.labels[label].items[place] = item
      expected.labels[label][place] = id
    default: break
    }
  }

  /// Moves the members at these places round by one assignment each, so that one is in the list twice on the way.
  private static func rotate(
    _ ids: inout [Int], at places: [Int], assign: (_ place: Int, _ id: Int) -> Void
  ) {
    guard Set(places).count == places.count else { return }
    for (place, id) in zip(places, (places.dropFirst() + places.prefix(1)).map { ids[$0] }) {
      ids[place] = id
      assign(place, id)
    }
  }

  private func check(_ scene: Scene, against expected: Expected) throws {
    #expect(scene.shelves.map { $0.items.map(\.id) } == expected.shelves)
    #expect(scene.labels.map { $0.items.map(\.id) } == expected.labels)
    let sampled = expected.living.prefix(12)
    #expect(sampled.map { scene.items[$0]?.labels.map(\.id) } == sampled.map(expected.labels(of:)))
    #expect(
      sampled.map { scene.items[$0]?.shelf?.id }
        == sampled.map { id in expected.shelves.firstIndex { $0.contains(id) } })
    #expect(
      try scene.context.fetch(Item.where(\.shelf?.id == 0)).map(\.id)
        == expected.shelves[0].sorted())
    // The first query needs no list encoded, and the others do.
    #expect(try scene.context.count(Label.where(\.id < 3)) == 3)
    if let id = expected.labels[1].last, let item = scene.items[id] {
      #expect(
        try scene.context.fetch(Label.where(.contains(\.items, item))).map(\.id)
          == expected.labels(of: id))
    }
    #expect(
      try scene.context.fetch(Label.all.select(\.items.count)) == expected.labels.map(\.count))
    #expect(try scene.context.count(Item.self) == expected.living.count)
  }
}
