import Foundation
import Larder
import TestSupport
import Testing

@Model private struct Tree: Equatable {
  @Embeddable struct Branch: Equatable { var more: [Branch] = [] }

  var id: Int
  @Attribute(.indexed) var size = 0
  var root = Branch()
}

private struct PlainTree: Model {
  struct Branch: Codable { var more: [Branch] }

  static let collection = "Tree"
  var id: Int
  var root: Branch
}

private func code(of body: () throws -> Any) -> StoreError.Code? {
  do {
    _ = try body()
    return nil
  } catch {
    return (error as? StoreError)?.code
  }
}

@Suite struct LimitTests {
  @Test(arguments: [512, 8192]) func theDeepestDocumentNeverOverflowsAStackAndOneMoreLevelIsRefused(
    kibibytes: Int
  ) throws {
    try onStack(kibibytes: kibibytes) {
      // Decoding recurses through the model's types, and without optimisation may have to refuse.
      let outcomes: [StoreError.Code?] = kibibytes == 512 ? [nil, .decodingFailed] : [nil]
      let (store, directory) = try (DocumentStore.temporary(for: Tree.self), TemporaryDirectory())
      func tree(levels: Int) -> Tree {
        Tree(
          id: 1, root: (1..<levels).reduce(Tree.Branch()) { inner, _ in Tree.Branch(more: [inner]) }
        )
      }
      try store.write { try $0.insert(tree(levels: 255)) }
      var read = [tree(levels: 255)]
      #expect(outcomes.contains(code { read = try store.read { try $0.fetch(Tree.self) } }))
      #expect(read == [tree(levels: 255)])
      #expect(code { try store.write { try $0.update(tree(levels: 256)) } } == .encodingFailed)

      let plain = try DocumentStore(path: store.path, for: PlainTree.self)
      #expect(outcomes.contains(code { try plain.read { try $0.fetch(PlainTree.self) } }))
      let endless = (0..<600).reduce(PlainTree.Branch(more: [])) { inner, _ in
        PlainTree.Branch(more: [inner])
      }
      #expect(
        code { try plain.write { try $0.insert(PlainTree(id: 2, root: endless)) } }
          == .encodingFailed)
      try Engine(path: store.path).write { writer in
        try writer.changeRules {
          $0["Tree"]?.indexes.append(IndexRule(fields: [FieldPath(name: "root")], isUnique: true))
        }
      }
      try store.dump(to: directory.url.appending(path: "dump.json"), pretty: true)
      try store.load(from: directory.url.appending(path: "dump.json"))
      let deep = try directory.write(
        #"{"id":2,"a":"# + String(repeating: "[", count: 100_000), to: "Tree.json")
      #expect(code { try store.load(from: URL(filePath: deep)) } == .invalidInput)
      let migration = Migration("m") {
        try $0.renameField("root.more", to: "root.less", in: "Tree")
      }
      #expect(
        outcomes.contains(
          code { try DocumentStore(path: store.path, for: [], migrations: [migration]) }))
      #expect(try Engine(path: store.path).verify().problems == [])
    }
  }

  @Test func aFilterIsRefusedPastItsLimitsAndWorksUpToThem() throws {
    try onStack {
      let store = try DocumentStore.temporary(for: Tree.self)
      try store.write { try $0.insert(Tree(id: 1, size: 7)) }
      func count(_ filter: Filter<Tree>) throws -> Int {
        try store.read { try $0.count(Tree.where(filter)) }
      }
      func wide(_ tests: Int) -> Filter<Tree> {
        (1..<tests).reduce(\.size == 0) { $0 || \.size == $1 }
      }
      func deep(_ levels: Int) -> Filter<Tree> {
        (1..<levels).reduce(\.size == 7) { $1 % 2 == 0 ? $0 && \.size > 0 : $0 || \.id == -1 }
      }
      #expect(
        try count(wide(1000)) == 1 && count(deep(63)) == 1 && count(.in(\.size, 0..<20_000)) == 1)
      for filter in [wide(1001), deep(65), deep(20_000), !wide(2000) && \.size == 7] {
        #expect(code { try count(filter) } == .limitExceeded)
      }
    }
  }
}
