import Foundation
import LarderEngine
import LarderJSON
import LarderLMDB
import TestSupport
import Testing

/// A thousand documents `{id, group, rank, parent}` with indexes and a link, behind watched storage.
@Suite final class EngineTests {
  private let directory: TemporaryDirectory
  private let storage: WatchedStorage
  private let engine: Engine

  init() throws {
    directory = try TemporaryDirectory()
    storage = WatchedStorage(try LMDBStorage(path: directory.path("store"), mode: .creating))
    engine = try Engine(storage, path: directory.path("store"))
    var rules = CollectionRules(name: "c", id: [FieldPath(name: "id")])
    rules.indexes = try [
      IndexRule(fields: FieldPath.list("group"), isUnique: false),
      IndexRule(fields: FieldPath.list("rank"), isUnique: true),
    ]
    rules.links = [
      LinkRule(field: FieldPath(name: "parent"), target: "c", onDelete: .cascade, origin: .tool)
    ]
    try engine.write { writer in
      try writer.changeRules { $0.declare(rules) }
      for id in 0..<1000 {
        try writer.put(
          #"{"id":\#(id),"group":\#(id / 10),"rank":\#(-id),"parent":\#(id - id % 3)}"#)
      }
    }
  }

  deinit {
    #expect((try? engine.verify().problems) == [])
  }

  private func ask(
    _ expression: String,
    _ body: (DocumentTransaction, DocumentCollection, inout DocumentQuery) throws -> Void
  ) throws -> WatchedStorage.Tally {
    try storage.watch {
      try engine.read { transaction in
        let collection = try transaction.collection(named: "c")
        var query = try DocumentQuery(expression, in: collection, of: transaction)
        try body(transaction, collection, &query)
      }
    }
  }

  @Test func anUpdateTouchesOnlyTheEntriesThatChanged() throws {
    let updates = [
      (#"{"id":3,"group":0,"rank":-3,"parent":3,"note":1}"#, 0),
      (#"{"id":3,"group":5,"rank":-3,"parent":3}"#, 2),
    ]
    for (json, writes) in updates {
      #expect(
        try storage.watch { try engine.write { try $0.put(json) } }.entryWrites == writes)
    }
  }

  @Test func aCountReadsNoDocumentAndALimitStopsTheReading() throws {
    let counting = try ask("group >= 10 and group < 15") { transaction, collection, query in
      let count = try transaction.count(query, in: collection)
      #expect(count == 50)
    }
    #expect(counting.documentReads == 0 && counting.entryReads <= 52)

    let limited = try ask("rank < -100") { transaction, collection, query in
      (query.sort, query.limit) = (
        [SortField(QueryField(collection.field(FieldPath(name: "rank"))), isDescending: true)], 3
      )
      let keys = try transaction.keys(matching: query, in: collection)
      #expect(keys == [101, 102, 103].map { DocumentID.integer($0).key })
    }
    #expect(limited.documentReads == 3 && limited.entryReads < 12)
  }

  @Test func twoIDsThatMeetAtOneKeyAreAnError() throws {
    let key = DocumentID.integer(7).key
    let error = #expect(throws: StoreError.self) {
      try self.engine.write { try $0.put(#"{"id":"\#(key.uuid)"}"#) }
    }
    #expect(error?.code == .invalidID)
    try engine.read { transaction in
      let found = try transaction.document(id: .uuid(key), in: transaction.collection(named: "c"))
      #expect(found == nil)
    }
  }

  @Test func aFailureAtAnyStorageCallLeavesNoHalfOfAWriteEvenIfItIsCaught() throws {
    for call in 1...60 {
      _ = storage.watch(failing: call) {
        try? engine.write { writer in
          try? writer.put(
            #"{"id":\#(2000 + call),"group":1,"rank":\#(call),"parent":\#(call * 3)}"#)
          _ = try? writer.delete(
            [DocumentID.integer(Int128(call * 3)).key], from: writer.collection(named: "c"))
        }
      }
    }
    let result = try engine.verify()
    #expect(result.problems == [])
    // Early failures abort the write, and late ones come after its last call.
    #expect(result.documentCount < 1000 && result.documentCount > 1000 - 3 * 60)
  }

  @Test func verifyingFindsDamageThatOnlyThePagesShow() throws {
    let file = try FileHandle(forUpdating: directory.url.appending(path: "store/data.mdb"))
    // Both meta pages have the free list's number of entries here, which no read looks at.
    func flipFreeListCounts() throws {
      for offset in [0, Int(getpagesize())].map({ UInt64($0 + PageLayout.current.headerSize + 56) })
      {
        try file.seek(toOffset: offset)
        let byte = try #require(try file.read(upToCount: 1)?.first)
        try file.seek(toOffset: offset)
        try file.write(contentsOf: [byte ^ 0x40])
      }
    }
    try flipFreeListCounts()
    let problems = try engine.verify().problems
    try flipFreeListCounts()
    #expect(problems.first?.contains("the free list") == true)
  }

  @Test func aChildTransactionJoinsItsParentUnlessItThrows() throws {
    try storage.write { parent in
      try parent.child {
        try $0.put(ByteView("1"), for: ByteView("kept"), in: .catalog, overwriting: true)
      }
      try? parent.child { child in
        try child.put(ByteView("2"), for: ByteView("lost"), in: .catalog, overwriting: true)
        throw CancellationError()
      }
      let values = try [
        parent.value(for: ByteView("kept"), in: .catalog),
        parent.value(for: ByteView("lost"), in: .catalog),
      ]
      #expect(values.map(\.?.string) == ["1", nil])
    }
  }

  @Test func aNewerFormatIsRefusedByName() throws {
    let other = try LMDBStorage(path: directory.path("newer"), mode: .creating)
    let json = Array(#"{"format":3,"anything":[]}"#.utf8)
    let hash = json.withView { XXHash64.hash($0, seed: XXHash64.hash(ByteView("catalog"))) }
    try other.write { transaction in
      _ = try (json + withUnsafeBytes(of: hash.littleEndian, Array.init)).withView {
        try transaction.put($0, for: ByteView("catalog"), in: .catalog, overwriting: true)
      }
    }
    let error = #expect(throws: StoreError.self) { try Engine(path: other.path) }
    #expect(error?.code == .unsupportedFormat && error?.description.contains("format 3") == true)
  }
}
