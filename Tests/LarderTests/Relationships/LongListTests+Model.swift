import Larder
import TestSupport
import Testing

// Random edits, beside plain arrays of ids.
extension LongListTests {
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

  private func change(
    _ scene: Scene, _ expected: inout Expected, using random: inout SeededGenerator
  ) {
    let id = random.oneIn(4) ? expected.living[0] : random.pick(expected.living)
    let (shelf, label) = (random.int(0...1), random.int(0...(random.oneIn(2) ? 2 : 29)))
    guard let item = scene.items[id] else { preconditionFailure("It has not been deleted.") }
    let (isShelved, isLabelled) = (
      expected.shelves[shelf].contains(id), expected.labels[label].contains(id)
    )
    switch random.int(0...18) {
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
      let places = (0..<random.pick([2, 2, 3, 5])).map { _ in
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
    case 17:
      Self.shuffle(&expected.shelves[shelf], using: &random) {
        scene.shelves[shelf].items[$0] = scene.item($1)
      }
    case 18:
      Self.shuffle(&expected.labels[label], using: &random) {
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

  /// Gives a few places each other's members, in any order, so that several are in the list twice on the way.
  private static func shuffle(
    _ ids: inout [Int], using random: inout SeededGenerator,
    assign: (_ place: Int, _ id: Int) -> Void
  ) {
    let places = ids.indices.shuffled(using: &random).prefix(8)
    for (place, id) in zip(places, places.map { ids[$0] }.shuffled(using: &random)) {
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
