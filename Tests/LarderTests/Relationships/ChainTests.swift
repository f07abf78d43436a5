import Larder
import Synchronization
import TestSupport
import Testing

@Suite struct ChainTests {
  @Model final class Node {
    static let livingCount: Atomic<Int> = Atomic(0)

    var id: Int
    @Relationship(.oneWay) var next: Node?
    @Transient var witness: Witness = Witness()

    init(_ id: Int, next: Node?) {
      self.id = id
      self.next = next
    }
  }

  final class Witness {
    init() { Node.livingCount.add(1, ordering: .relaxed) }
    deinit { Node.livingCount.subtract(1, ordering: .relaxed) }
  }

  @Test func aLongChainIsReleasedWholeOnASmallStack() throws {
    let store = try DocumentStore.temporary(for: Node.self)
    try onStack {
      @Sendable func length(from head: Node?) -> Int {
        defer { withExtendedLifetime(head) {} }
        return head.map { sequence(first: $0, next: \.next).count { _ in true } } ?? 0
      }
      @Sendable func chain() -> Node? { (0..<4000).reduce(nil) { Node($1, next: $0) } }
      try store.perform { context in chain().map { context.insert($0) } }
      let lengths = [
        length(from: chain()), try store.read { length(from: try $0.get(Node.self, id: 3999)) },
        try store.perform { length(from: try $0.get(Node.self, id: 3999)) },
      ]
      #expect(lengths == [4000, 4000, 4000])
    }
    #expect(Node.livingCount.load(ordering: .relaxed) == 0)
  }
}
