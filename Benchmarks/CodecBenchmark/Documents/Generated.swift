import Foundation
import Larder

/// About 280 bytes: a UUID, strings, numbers, a date, an array and a nested value.
struct Person: Codable, Hashable {
  struct Address: Codable, Hashable {
    var street: String
    var city: String
    var zip: String
  }

  var id: UUID
  var name: String
  var email: String
  var age: Int
  var score: Double
  var isActive: Bool
  var created: Date
  var tags: [String]
  var address: Address

  init(_ number: Int) {
    id = UUID()
    name = "Ursula Person \(number)"
    email = "person\(number)@example.com"
    age = 18 + number % 70
    score = Double(number * 7919 % 100_000) / 100
    isActive = number % 3 != 0
    created = Date(timeIntervalSince1970: Double(1_700_000_000 + number * 977))
    tags = ["swift", "storage", "tag\(number % 50)"]
    address = Address(
      street: "\(number) Long Meadow Road", city: "Portland", zip: "97\(100 + number % 900)")
  }

  /// A person whose strings need escapes, or are not ASCII.
  init(awkward number: Int) {
    self.init(number)
    name = "Zoë \"Ursula\" Ångström-Łukasiewicz \(number)"
    tags = ["日本語のタグ", "C:\\Users\\\(number)", "🍞 хлеб"]
    address.street = "\(number) Rue de l’Église\n\tBâtiment B"
    address.city = "São Paulo"
  }
}

/// About 2 KB: objects in arrays in objects, with optionals and an enum.
struct Order: Codable, Hashable {
  enum Status: String, Codable { case open, paid, shipped }

  struct Line: Codable, Hashable {
    struct Product: Codable, Hashable {
      var sku: String
      var title: String
      var price: Double
    }

    var product: Product
    var quantity: Int
    var note: String?
  }

  var id: UUID
  var status: Status
  var customer: Person
  var lines: [Line]

  init(_ number: Int, lines count: Int = 16) {
    id = UUID()
    status = [.open, .paid, .shipped][number % 3]
    customer = Person(number)
    lines = (number..<number + count).map {
      Line(
        product: .init(
          sku: "SKU-\($0)", title: "Crème brûlée dish no. \($0)", price: Double($0 % 900) + 0.99),
        quantity: 1 + $0 % 5, note: $0 % 4 == 0 ? "Say \"fragile\"\non the box" : nil)
    }
  }
}

/// About 19 KB: a thousand `Double`s at full precision.
struct Series: Codable, Hashable {
  var name: String
  var values: [Double]

  init(_ number: Int) {
    name = "series \(number)"
    values = (1...1000).map { sin(Double($0 + number * 1000)) * 180 }
  }
}

/// `Person`, written with the macros.
@Model struct DirectPerson {
  @Embeddable struct Address {
    var street: String
    var city: String
    var zip: String
  }

  var id: UUID
  var name: String
  var email: String
  var age: Int
  var score: Double
  var isActive: Bool
  var created: Date
  var tags: [String]
  var address: Address
}

/// `Person` as a class.
@Model final class PersonObject {
  let id: UUID
  var name: String
  var email: String
  var age: Int
  var score: Double
  var isActive: Bool
  var created: Date
  var tags: [String]
  var address: DirectPerson.Address
}

/// `Order`, written with the macros.
@Model struct DirectOrder {
  @Embeddable enum Status { case open, paid, shipped }

  @Embeddable struct Line {
    @Embeddable struct Product {
      var sku: String
      var title: String
      var price: Double
    }

    var product: Product
    var quantity: Int
    var note: String?
  }

  var id: UUID
  var status: Status
  var customer: DirectPerson
  var lines: [Line]
}

/// `Series`, written with the macros.
@Embeddable struct DirectSeries {
  var name: String
  var values: [Double]
}
