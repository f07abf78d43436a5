import Foundation
import Larder

/// About 280 bytes: a UUID, strings, numbers, a date, an array and a nested value.
struct Person: Codable, Equatable {
  struct Address: Codable, Equatable {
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
}

/// About 2 KB: objects in arrays in objects, with optionals and an enum.
struct Order: Codable, Equatable {
  enum Status: String, Codable { case open, paid, shipped }

  struct Line: Codable, Equatable {
    struct Product: Codable, Equatable {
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

  init(_ number: Int) {
    id = UUID()
    status = [.open, .paid, .shipped][number % 3]
    customer = Person(number)
    lines = (number..<number + 16).map {
      Line(
        product: .init(
          sku: "SKU-\($0)", title: "Crème brûlée dish no. \($0)", price: Double($0 % 900) + 0.99),
        quantity: 1 + $0 % 5, note: $0 % 4 == 0 ? "Say \"fragile\"\non the box" : nil)
    }
  }
}

/// About 19 KB: a thousand `Double`s at full precision.
struct Series: Codable, Equatable {
  var name: String
  var values: [Double]

  init(_ number: Int) {
    name = "series \(number)"
    values = (1...1000).map { sin(Double($0 + number * 1000)) * 180 }
  }
}

/// `Person`, written with the macros.
@Model struct DirectPerson: Equatable {
  @Embeddable struct Address: Equatable {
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

/// `Order`, written with the macros.
@Model struct DirectOrder: Equatable {
  @Embeddable enum Status { case open, paid, shipped }

  @Embeddable struct Line: Equatable {
    @Embeddable struct Product: Equatable {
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
@Embeddable struct DirectSeries: Equatable {
  var name: String
  var values: [Double]
}
