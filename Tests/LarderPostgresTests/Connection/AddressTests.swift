import LarderPostgres
import TestSupport
import Testing

@testable import LarderPostgresEngine

@Suite struct AddressTests {
  @Test(arguments: [
    "postgresql://me:hunter2%@db/shop", "postgresql://me:a@hunter2@db/shop",
    "postgresql://me:hunter2/b@db/shop", "password hunter2", "mysql://me:hunter2@db",
  ])
  func aMalformedOneIsRefusedWithoutItsPassword(url: String) {
    let error = #expect(throws: StoreError.self) {
      try PostgresSettings(url: url, schema: "larder")
    }
    #expect(error?.code == .invalidInput)
    #expect(error?.description.contains("hunter2") == false)
  }

  @Test func printingTheOptionsShowsNoPassword() {
    var (options, text) = (DocumentStore.Options(), "")
    options.upstream = .postgres("postgresql://me:hunter2@db/shop")
    dump(options, to: &text)
    #expect(text.contains("upstream") && !text.contains("hunter2"))
  }
}
