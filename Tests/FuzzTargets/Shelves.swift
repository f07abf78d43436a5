import Foundation
import Larder

@Model struct Book: Equatable {
  var id: Int
  @Attribute(.indexed) var name: String
  @Attribute(.indexed) var year = 0.0
  @Attribute(.indexed) var when: Date?
  @Attribute(.indexed) var tags: [String] = []
  var price: Decimal?
  var weight: Float?

  static let schema: Schema<Book> = [.index(\.year, \.name)]
}

/// The same books twice: with indexes, and in a collection that has none.
enum Shelves {
  private static let store: DocumentStore = {
    do {
      let store = try DocumentStore.temporary(for: Book.self)
      try store.write { tx in
        for id in 0..<24 {
          try tx.insert(
            Book(
              id: id,
              name: ["a", "é", "", String(repeating: "long", count: 150) + "\(id)"][id % 4],
              year: Double(id % 7) / 2,
              when: id % 3 == 0 ? nil : Date(timeIntervalSinceReferenceDate: Double(id)),
              tags: Array(["x", "y"].prefix(id % 3)),
              price: Decimal(id % 5), weight: Float(id % 6)))
        }
      }
      let file = URL(filePath: store.path + "/Bare.json")
      try store.dump(Book.self, to: file)
      try store.load(from: file)
      try Engine(path: store.path).write { writer in
        let fields = writer.layout.catalog["Book"]?.fields ?? []
        try writer.changeRules { $0["Bare"]?.fields = fields }
      }
      return store
    } catch {
      preconditionFailure("\(error)")
    }
  }()

  /// An expression is refused, or has the same answer with indexes as without.
  static func compare(expression: String) throws {
    try Engine(path: store.path).read { transaction in
      do {
        let answers = try ["Book", "Bare"].map { name in
          let collection = try transaction.collection(named: name)
          let query = DocumentQuery(
            try ExpressionTranslator(for: collection, in: transaction).condition(
              ExpressionParser.parse(expression)))
          let (keys, count) = try (
            transaction.keys(matching: query, in: collection),
            transaction.count(query, in: collection)
          )
          precondition(keys.count == count)
          return keys
        }
        precondition(answers[0] == answers[1])
      } catch StoreError.Code.invalidQuery {}
    }
  }

  /// Each order, with the text that ties a token to it.
  private static let orders: [(query: Query<Book>, name: String)] = [
    (Book.all, "Book [] true"),
    (Book.all.sorted(by: \.name, .descending), #"Book ["\"name\" descending"] true"#),
    (Book.where(\.year == 1).sorted(by: \.name), #"Book ["\"name\" ascending"] true"#),
    (
      Book.all.sorted(by: \.when).sorted(by: \.year),
      #"Book ["\"when\" ascending", "\"year\" ascending"] true 2"#
    ),
    (Book.all.sorted(by: \.price), #"Book ["\"price\" ascending"] true 2"#),
    (Book.all.sorted(by: \.weight), #"Book ["\"weight\" ascending"] false"#),
  ]

  /// Anyone can compute a token's check, so the bytes behind it are input too.
  private static func token(for position: [UInt8], order: Int) -> String {
    let hash = (position + orders[order].name.utf8).withView { XXHash64.hash($0) }
    return Data(position + (0..<4).map { UInt8(truncatingIfNeeded: hash >> (8 * $0)) })
      .base64EncodedString()
      .replacing("+", with: "-").replacing("/", with: "_").replacing("=", with: "")
  }

  /// An order's number, and then the position in a real token.
  static var tokenSeeds: [[UInt8]] {
    orders.indices.map { order in
      let real = (try? store.read { try $0.page(orders[order].query, size: 2).next }) ?? ""
      let padded =
        real.replacing("-", with: "+").replacing("_", with: "/")
        + String(repeating: "=", count: (4 - real.count % 4) % 4)
      let position = Array((Data(base64Encoded: padded) ?? Data()).dropLast(4))
      precondition(
        token(for: position, order: order) == real, "Tokens are no longer made this way.")
      return [UInt8(order)] + position
    }
  }

  /// A token is refused, or gives a stretch of the query's results.
  static func page(after input: [UInt8]) throws {
    let order = Int(input.first ?? 0) % orders.count
    try store.read { tx in
      let all = try tx.fetch(orders[order].query).map(\.id)
      for token in [
        String(decoding: input, as: UTF8.self), token(for: Array(input.dropFirst()), order: order),
      ] {
        do {
          let ids = try tx.page(orders[order].query, size: 3, after: token).items.map(\.id)
          precondition(ids.isEmpty || all.drop { $0 != ids[0] }.starts(with: ids))
        } catch StoreError.Code.invalidQuery {}
      }
    }
  }
}
