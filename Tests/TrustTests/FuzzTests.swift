import FuzzTargets
import TestSupport
import Testing

@Suite struct FuzzTests {
  /// A target checks itself and traps, so this runs in a process of its own.
  @Test(arguments: FuzzTarget.allCases.map(\.rawValue), SeededGenerator.seeds(1))
  func mutatedSeedsBreakNoParser(name: String, seed: UInt64) async {
    await #expect(processExitsWith: .success) { [name = name as String, seed = seed as UInt64] in
      let target = try #require(FuzzTarget(rawValue: name))
      let seeds = target.seeds
      var random = SeededGenerator(seed: seed)
      for _ in 0..<200 {
        var input = random.pick(seeds)
        for _ in 0..<random.int(0...3) {
          let (start, other) = (random.int(0...input.count), random.pick(seeds))
          let piece =
            random.oneIn(2)
            ? [UInt8(random.int(0...255))]
            : Array(other.dropFirst(random.int(0...other.count)).prefix(random.int(0...8)))
          input.replaceSubrange(start..<min(input.count, start + random.int(0...3)), with: piece)
        }
        target.run(input)
      }
    }
  }
}
