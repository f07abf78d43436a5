import TestSupport
import Testing

@Suite struct UsageTests {
  @Test func aMisspeltCommandIsWrongUsageAndGetsAHint() throws {
    let result = try Subprocess.larder("laod", in: TemporaryDirectory())
    #expect(result.status == 2)
    #expect(result.errors.contains("did you mean \"load\"?"))
  }
}
