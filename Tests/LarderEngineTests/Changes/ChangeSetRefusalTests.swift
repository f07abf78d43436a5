import LarderEngine
import TestSupport
import Testing

/// A replica that is one change set behind its source.
@Suite struct ChangeSetRefusalTests {
  private let source: TestStore
  private let replica: TestStore
  private let next: [UInt8]

  init() throws {
    source = try Self.makeSource()
    replica = try TestStore()
    try replica.catchUp(with: source)
    try source.put([#"{"id":2,"n":2}"#])
    try source.engine.write { try $0.delete(1) }
    next = try source.changeSet(since: replica.sourcePosition)
  }

  private static func makeSource() throws -> TestStore {
    let store = try TestStore()
    try store.engine.write { try $0.prepareForChangeSets(keeping: 100) }
    try store.declare(CollectionRules(indexes: ["n"]))
    try store.put([#"{"id":1,"n":1}"#])
    return store
  }

  /// The code of the refusal, which must have changed nothing.
  private func refusal(of changeSet: [UInt8], by store: TestStore) throws -> StoreError.Code? {
    let before = try store.contents()
    let error = #expect(throws: StoreError.self) { try store.apply(changeSet) }
    #expect(try store.contents() == before)
    return error?.code
  }

  @Test func oneThatIsCutOffAnywhereIsDamaged() throws {
    for length in next.indices {
      try #require(try refusal(of: Array(next[..<length]), by: replica) == .damaged)
    }
    try replica.apply(next)
    #expect(try replica.dump() == source.dump())
  }

  @Test func oneWithAnyByteChangedIsDamaged() throws {
    for position in next.indices {
      var damaged = next
      damaged[position] ^= 1 << UInt8(position % 8)
      try #require(try refusal(of: damaged, by: replica) == .damaged)
    }
  }

  @Test func damageInALaterFrameUndoesTheEarlierOnesEvenIfItIsCaught() throws {
    let text = String(repeating: "x", count: 100_000)
    try source.put((10..<20).map { #"{"id":\#($0),"text":"\#(text)"}"# })
    let whole = try source.changeSet(since: replica.sourcePosition)
    let frames = Self.frames(of: whole)
    try #require(frames.count == 4)
    for order in [[0, 1, 2], [0, 2, 3], [0, 2, 1, 3], [0, 1, 1, 2, 3], [1, 2, 3]] {
      #expect(try refusal(of: order.flatMap { frames[$0] }, by: replica) == .damaged)
    }
    #expect(throws: StoreError.self) {
      try replica.engine.write { _ = try? $0.apply(whole.dropLast()) }
    }
    #expect(try replica.ids() == [1])
    try replica.apply(whole)
    #expect(try replica.dump() == source.dump())
  }

  @Test func oneFromAnotherPositionIsRefused() throws {
    let ahead = try source.engine.read { try ChangeSetProducer(of: $0).position() }
    try source.put([#"{"id":3}"#])
    let afterNext = try source.changeSet(since: ahead)
    #expect(try refusal(of: afterNext, by: replica) == .changesLost)
    try replica.apply(next)
    #expect(try refusal(of: next, by: replica) == .changesLost)
    try replica.apply(afterNext)
  }

  @Test func oneThatSkipsAChangeOfRulesIsRefused() throws {
    try replica.apply(next)
    try source.declare(CollectionRules(indexes: ["m"]))
    let ahead = try source.engine.read { try ChangeSetProducer(of: $0).position() }
    #expect(try refusal(of: source.changeSet(since: ahead), by: replica) == .changesLost)
  }

  /// The other store has had the same writes at the same times, so only its identity differs.
  @Test func oneFromAnotherStoreIsRefused() throws {
    let other = try Self.makeSource()
    for position in [nil, try replica.sourcePosition] {
      #expect(try refusal(of: other.changeSet(since: position), by: replica) == .changesLost)
    }
  }

  @Test func aStoreWithDocumentsOfItsOwnTakesNoSnapshot() throws {
    #expect(try refusal(of: source.changeSet(since: nil), by: Self.makeSource()) == .changesLost)
  }

  @Test func aNewStoreTakesOnlyASnapshot() throws {
    #expect(try refusal(of: next, by: TestStore()) == .changesLost)
  }

  @Test func aStoreThatHasNotBeenPreparedGivesNone() throws {
    let error = #expect(throws: StoreError.self) { try TestStore().changeSet(since: nil) }
    #expect(error?.code == .misuse)
  }

  /// A frame is its length in four bytes, that many bytes, and a hash in eight.
  private static func frames(of changeSet: [UInt8]) -> [ArraySlice<UInt8>] {
    var (frames, rest): ([ArraySlice<UInt8>], ArraySlice<UInt8>) = ([], changeSet[...])
    while !rest.isEmpty {
      let length = 4 + rest.prefix(4).reduce(0) { $0 << 8 | Int($1) } + 8
      frames.append(rest.prefix(length))
      rest = rest.dropFirst(length)
    }
    return frames
  }
}
