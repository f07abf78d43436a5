import LarderEngine
import LarderJSON
import TestSupport
import Testing

@Suite struct KeyBatchTests {
  @Test(arguments: SeededGenerator.seeds(20)) func sortingOrdersKeysByTheirBytesAndDropsRepeats(
    seed: UInt64
  ) {
    var random = SeededGenerator(seed: seed)
    // Few kinds of byte and long shared starts give ties at every depth, and keys that end in zeros.
    let starts = random.array(1...4) { $0.array(0...40) { $0.pick([0, 1, 255] as [UInt8]) } }
    var batch = KeyBatch()
    var expected: Set<[UInt8]> = []
    for _ in 0..<3 {
      for _ in 0..<random.pick([2, 20, 400]) {
        let key =
          random.pick(starts)
          + random.array(0...random.pick([2, 20])) { $0.pick([0, 0, 1, 128] as [UInt8]) }
        key.withView { batch.append($0) }
        expected.insert(key)
      }
      batch.sort()
      let sorted = (0..<batch.count).map { batch[$0].array }
      #expect(sorted == expected.sorted { $0.lexicographicallyPrecedes($1) })
    }
  }
}
