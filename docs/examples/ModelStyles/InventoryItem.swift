import Foundation
import Larder

// An item whose category has no raw value, and where an unknown category becomes `other`.

extension HandWritten {
  final class InventoryItem: Model {
    enum Category { case tools, parts, other }

    let id: UUID
    var quantity: Int
    var serialNumber: String?
    var received: Date
    var category: Category

    enum CodingKeys: CodingKey { case id, quantity, serialNumber, received, category }

    init(from decoder: any Decoder) throws {
      let container = try decoder.container(keyedBy: CodingKeys.self)
      id = try container.decodeIfPresent(UUID.self, forKey: .id) ?? .ordered()
      quantity = try container.decode(Int.self, forKey: .quantity)
      serialNumber = try container.decodeIfPresent(String.self, forKey: .serialNumber)
      received = try container.decode(Date.self, forKey: .received)
      switch try container.decode(String.self, forKey: .category) {
      case "tools": category = .tools
      case "parts": category = .parts
      default: category = .other
      }
    }

    func encode(to encoder: any Encoder) throws {
      var container = encoder.container(keyedBy: CodingKeys.self)
      try container.encode(id, forKey: .id)
      try container.encode(quantity, forKey: .quantity)
      try container.encodeIfPresent(serialNumber, forKey: .serialNumber)
      try container.encode(received, forKey: .received)
      try container.encode("\(category)", forKey: .category)
    }
  }
}

extension Generated {
  @Model final class InventoryItem {
    @Embeddable(fallback: "other")
    enum Category { case tools, parts, other }

    var quantity: Int
    var serialNumber: String?
    var received: Date
    var category: Category
  }
}
