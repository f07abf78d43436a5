import Foundation
import LarderSearch
import SearchOracle
import TestSupport
import Testing

@testable import LarderSearchEngine

/// An index so small in every way that a few hundred writes take it through all its states.
final class TinyTextIndex: TextIndex {
  override class var sizes: Sizes {
    Sizes(
      tailDocuments: 5, tailBytes: 2000, memory: 30_000, smallSegment: 400, fullSegment: 16_000,
      mergingForEachByte: 3, leastMerging: 500)
  }
}

/// Random writes and searches, beside the exhaustive scorer.
@Suite struct TextModelTests {
  @Model struct Note: Equatable {
    var id: Int
    @Attribute(.searchable(weight: 2.5)) var title: String
    @Attribute(.searchable) var lines: [String]
    @Attribute(.indexed) var shelf: Int
    var isOdd: Bool

    static let schema: Schema<Note> = [.language(.french)]

    var texts: ExhaustiveScorer.Document { [[title], lines] }
  }

  private static let vocabulary: [String] = """
    the of a Run running runs runner runway star stars starting war wars warm happy happiness happen
    café Cafe aimé aimée aime aimees première premier nationalité national cats 東京 京都 東京都 x1 x2 x3 or generous generate general zebra
    """.split(whereSeparator: \.isWhitespace).map(String.init)

  private struct Abandoned: Error {}

  private func word(_ random: inout SeededGenerator) -> String {
    random.oneIn(30)
      ? "w\(random.int(0...200))"
      : Self.vocabulary[random.int(0...random.int(0...Self.vocabulary.count - 1))]
  }

  private func note(_ id: Int, _ random: inout SeededGenerator) -> Note {
    func text(_ most: Int) -> String { random.array(0...most) { word(&$0) }.joined(separator: " ") }
    let (title, count, most) = (text(3), random.int(0...2), random.oneIn(40) ? 200 : 8)
    return Note(
      id: id, title: title, lines: (0..<count).map { _ in text(most) }, shelf: random.int(0...40),
      isOdd: id % 2 == 1)
  }

  private func check(
    _ reader: borrowing some ModelReader & ~Copyable, against oracle: ExhaustiveScorer,
    notes: [Int: Note],
    pending: [Int: Note?] = [:], using random: inout SeededGenerator
  ) throws {
    let pieces = random.array(1...4) { random in
      switch random.int(0...9) {
      case 0: "-" + word(&random)
      case 1, 2:
        (random.oneIn(4) ? "-" : "")
          + "\"\(random.array(2...3) { word(&$0) }.joined(separator: " "))\""
      case 3: "or"
      default: word(&random)
      }
    }
    let matching = random.pick([TextMatching.all, .any, .prefix])
    let text = String(
      pieces.joined(separator: " ").dropLast(matching == .prefix ? random.int(0...3) : 0))
    let (limit, offset, shelf) = (
      random.pick([1, 3, 10, 1000]), random.pick([0, 0, 2]), random.int(0...40)
    )
    let (query, passes): (Query<Note>, (Note) -> Bool) = random.pick([
      (Note.all, { _ in true }), (Note.all, { _ in true }),
      (Note.where(\.shelf == shelf), { $0.shelf == shelf }),
      (Note.where(\.isOdd == true), { $0.isOdd }),
      (Note.all.filter { $0.id % 5 == 0 }, { $0.id % 5 == 0 }),
    ])
    var seen = notes
    for (id, note) in pending { seen[id] = note }
    let allowed = Set(seen.values.filter(passes).map(\.id.key))
    let expected = try oracle.hits(
      for: text, matching: matching,
      pending: Dictionary(uniqueKeysWithValues: pending.map { ($0.key.key, $0.value?.texts) })
    ).filter { allowed.contains($0.key) }
    let hits = try reader.search(
      query, text: text, matching: matching, limit: limit, offset: offset, highlighting: true)
    let found = hits.map { ScoredKey(key: $0.id.key, score: $0.score) }
    #expect(
      ExhaustiveScorer.difference(of: found, from: expected, offset: offset, limit: limit) == nil,
      "\(text), \(matching)")
    #expect(hits.map(\.model) == hits.map { seen[$0.id] })
    #expect(hits.allSatisfy { $0.matches?.isEmpty == false }, "\(text)")
  }

  private func open(at path: String, isTiny: Bool) throws -> DocumentStore {
    let engine = try Engine(
      path: path, mode: .unsynced,
      configuration: .searching(isTiny ? [TinyTextIndex.self] : IndexKinds.search))
    return try DocumentStore(engine, for: [Note.self], migrations: [], options: .init())
  }

  private func manifest(of store: DocumentStore) throws -> Manifest {
    try store.engine.read { transaction in
      let collection = try transaction.collection(named: "Note")
      let index = try #require(collection.indexes.first { $0.rule.kind == "text" })
      return try Manifest(in: IndexEntries(of: index, of: collection, in: transaction))
    }
  }

  @Test(arguments: SeededGenerator.seeds(3), [true, false])
  func searchesAgreeWithTheExhaustiveScorer(seed: UInt64, isTiny: Bool) throws {
    let place = try SearchedStore()
    let store = try open(at: place.path, isTiny: isTiny)
    let oracle = try ExhaustiveScorer(weights: [2.5, 1], language: "french")
    var (random, notes, stepsWithMerges): (_, [Int: Note], _) = (
      SeededGenerator(seed: seed), [:], 0
    )
    for step in 0..<150 {
      var changes: [Int: Note?] = [:]
      for _ in 0..<(step == 60 ? 400 : random.pick([1, 1, 1, 2, 6, 20])) {
        let id = random.int(0...500)
        changes.updateValue(random.oneIn(step > 110 ? 2 : 6) ? nil : note(id, &random), forKey: id)
      }
      func apply(in tx: borrowing WriteTransaction) throws {
        for (id, note) in changes.sorted(by: { $0.key < $1.key }) {
          if let note { try tx.upsert(note) } else { try tx.delete(Note.self, id: id) }
        }
      }
      switch random.int(0...9) {
      case 0:
        #expect(throws: Abandoned.self) {
          try store.write { tx in
            try apply(in: tx)
            _ = try tx.search(Note.all, text: "the")
            throw Abandoned()
          }
        }
      case 1:
        let context = ModelContext(store)
        var pending: [Int: Note?] = [:]
        for _ in 0..<random.pick([3, 12]) {
          for (id, note) in changes.sorted(by: { $0.key < $1.key }) {
            if let note { context.upsert(note) } else { try context.delete(Note.self, id: id) }
            pending.updateValue(note, forKey: id)
          }
          try check(context, against: oracle, notes: notes, pending: pending, using: &random)
          changes = [:]
          for id in random.array(0...30, { $0.int(0...120) }) {
            changes.updateValue(random.oneIn(5) ? nil : note(id, &random), forKey: id)
          }
        }
      default:
        for (id, note) in changes {
          notes[id] = note
          oracle.set(note?.texts, at: id.key)
        }
        try store.write { tx in
          try apply(in: tx)
          if random.oneIn(4) { try check(tx, against: oracle, notes: notes, using: &random) }
        }
      }
      try store.read { try check($0, against: oracle, notes: notes, using: &random) }
      if try !manifest(of: store).merges.isEmpty { stepsWithMerges += 1 }
      if step % 15 == 0 { #expect(try place.verify().problems == []) }
    }
    #expect(
      !isTiny || stepsWithMerges > 10, "Merges must outlast commits for this test to cover them.")
  }

  @Test func scoresDoNotDependOnPastWrites() throws {
    var random = SeededGenerator(seed: 7)
    let notes = (0..<200).map { note($0, &random) }
    let (direct, churned) = (try SearchedStore(), try SearchedStore())
    let stores = [
      try open(at: direct.path, isTiny: false), try open(at: churned.path, isTiny: true),
    ]
    for id in 0..<300 { try stores[1].insert(note(id, &random)) }
    try stores[1].write { try $0.delete(Note.where(\.id >= 200)) }
    for note in notes.reversed() { try stores[1].write { try $0.upsert(note) } }
    try stores[0].write { tx in for note in notes { try tx.insert(note) } }
    for (text, matching) in [
      ("the star", TextMatching.all), ("run of happy war", .any), ("the r", .prefix),
    ] {
      let answers = try stores.map { store in
        try store.read {
          try $0.search(Note.all, text: text, matching: matching).map {
            ScoredKey(key: $0.id.key, score: $0.score)
          }
        }
      }
      #expect(answers[0].count > 5)
      #expect(answers[0] == answers[1])
    }
  }

  @Test func aPrefixStandsForItsFiftyThousandCommonestWords() throws {
    let place = try SearchedStore()
    let store = try open(at: place.path, isTiny: false)
    // The prefix itself always counts, which leaves no room for `wy`, the rarest.
    let many = (0..<49_998).map { "w\($0)" }.joined(separator: " ")
    try store.write { tx in
      for (id, title) in [many, many, "w", "wx", "wx", "wy"].enumerated() {
        try tx.insert(Note(id: id, title: title, lines: [], shelf: 0, isOdd: false))
      }
    }
    #expect(try store.find(Note.all, "w", .prefix).sorted() == [0, 1, 2, 3, 4])
  }

  /// Every word is new, so nothing that a merge kept by mistake could be hidden by a later document.
  @Test func endlessUpdatesAndDeletesLeaveTheIndexItsSize() throws {
    let place = try SearchedStore()
    let store = try open(at: place.path, isTiny: false)
    var (random, sizes): (_, [Int]) = (SeededGenerator(seed: 1), [])
    for round in 0..<600 {
      try store.write { tx in
        for id in (0..<12).map({ _ in random.int(0...499) }) {
          let title = (0..<8).map { "r\(round)i\(id)w\($0)" }.joined(separator: " ")
          if random.oneIn(5) {
            try tx.delete(Note.self, id: id)
          } else {
            try tx.upsert(Note(id: id, title: title, lines: [], shelf: 0, isOdd: false))
          }
        }
      }
      if round % 5 == 0 {
        sizes.append(try store.engine.statistics().collections[0].indexes.map(\.bytes).reduce(0, +))
      }
    }
    let (middle, end) = (sizes[30..<75].max() ?? 0, sizes[75...].max() ?? 0)
    #expect(end < middle * 5 / 4)
    #expect(try manifest(of: store).segments.count < 10)
  }
}
