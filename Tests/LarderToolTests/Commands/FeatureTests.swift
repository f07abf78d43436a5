import TestSupport
import Testing

/// A store with a kind of index that the tool lacks.
@Suite struct FeatureTests {
  private func makeStore() throws -> Shell {
    let shell = try Shell()
    try shell.load(
      """
      {"$larder":{"format":2,
      "features":[{"name":"toys","product":"LarderToys","indexKinds":["toy"],"neededFor":"indexes"}],
      "collections":[{"name":"t","id":["id"],"fields":[],"links":[],
      "indexes":[{"fields":["n"],"isUnique":false,"kind":"toy"}]}],"seeds":[],"migrations":[]},"t":[]}
      """)
    return shell
  }

  @Test func statsNameTheFeatureTheKindAndThatItIsStale() throws {
    let text = try makeStore().run("larder stats s").output
    #expect(text.contains("n (toy, stale)"))
    #expect(text.contains("format 2 with toys"))
  }

  @Test func verifySaysWhatItCouldNotCheck() throws {
    let report = try makeStore().run("larder verify s").errors
    #expect(report.contains("Not checked: toy index n of t is stale."))
  }

  @Test func aDumpKeepsTheFeature() throws {
    let shell = try makeStore()
    try shell.run(
      "larder dump s -o all.json; larder load again all.json; larder dump again | cmp - all.json")
    #expect(try shell.run("cat all.json").output.contains("LarderToys"))
  }
}
