import Foundation
import Larder
import TestSupport
import Testing

/// MongoDB's export wraps ids and numbers in objects, which models read as what they stand for.
@Suite struct MongoTests {
  @Model struct Account: Equatable {
    static let collection: String = "accounts"
    @Attribute(.key("_id")) var id: String
    @Attribute(.indexed) var limit: Int
    var rate: Double
    var price: Decimal
    var small: Int8?
    @Attribute(.indexed) var friends: [String]
    var scores: [Double]
  }

  struct Plain: Model, Equatable {
    static let collection: String = "accounts"
    static let schema: Schema<Plain> = [.id("_id")]
    enum CodingKeys: String, CodingKey {
      case id = "_id"
      case limit, friends
    }
    var id: String
    var limit: Int
    var friends: [String]
  }

  @Model final class Post {
    @Attribute(.key("_id")) var id: String = ""
    var parent: Post?
  }

  private let json: String = """
    {"_id":{"$oid":"5f01"},"limit":{"$numberLong":"5"},"rate":{"$numberDouble":"5.5"},
     "price":{"$numberDecimal":"1.10"},"small":{"$numberInt":"-3"},
     "friends":["a",{"$oid":"5f02"}],"scores":[1,{"$numberDouble":"2.5"}]}
    """

  @Test(arguments: [false, true]) func modelsReadAndFindThem(isTyped: Bool) throws {
    try TestStore.with(Account.self) { store, test in
      if isTyped {
        try store.load(Account.self, from: test.file(json))
      } else {
        try test.load(json, into: "accounts")
      }
      let expected = Account(
        id: "5f01", limit: 5, rate: 5.5, price: 1.1, small: -3, friends: ["a", "5f02"],
        scores: [1, 2.5])
      let filters: [Filter<Account>] = [
        \.id == "5f01", \.limit == 5, \.limit < 6, \.rate > 5, .contains(\.friends, "5f02"),
        .contains(\.scores, 2.5),
      ]
      for filter in filters { #expect(try store.fetch(Account.where(filter)) == [expected]) }
      #expect(
        try test.open(Plain.self).fetch(Plain.all) == [
          Plain(id: "5f01", limit: 5, friends: ["a", "5f02"])
        ])
    }
  }

  @Test func aWrappedIDRefersToAModel() throws {
    try TestStore.with(Post.self) { store, test in
      let posts = #"[{"_id":{"$oid":"a"}},{"_id":{"$oid":"b"},"parent":{"$oid":"a"}}]"#
      try store.load(Post.self, from: test.file(posts))
      #expect(try store.get(Post.self, "b")?.parent?.id == "a")
    }
  }

  @Test(arguments: [
    #"{"$numberLong":"5x"}"#, #"{"$numberDouble":"NaN"}"#, #"{"$oid":"5"}"#, #"{"$numberInt":5}"#,
  ])
  func whatIsNoNumberIsStillRefused(value: String) throws {
    try TestStore.with(Account.self) { store, test in
      try test.load(json.replacing(#"{"$numberLong":"5"}"#, with: value), into: "accounts")
      expectError(.decodingFailed, mentioning: "limit") { try store.fetch(Account.all) }
    }
  }

  @Test func thePublicDecoderStaysStrict() {
    #expect(throws: DecodingError.self) {
      try LarderJSONDecoder().decode(Int.self, from: Data(#"{"$numberInt":"5"}"#.utf8))
    }
  }
}
