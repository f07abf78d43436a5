import Larder

// An observable order in which every property has a default, sent as the body of a request.

extension HandWritten {
  @Model class Order {
    static let flavors: [String] = ["Vanilla", "Strawberry", "Chocolate"]

    var flavor = 0
    var quantity = 3
    var wantsExtras = false {
      didSet { if !wantsExtras { sprinkles = false } }
    }
    var sprinkles = false

    enum CodingKeys: CodingKey { case flavor, quantity, wantsExtras, sprinkles }

    init() {}

    required init(from decoder: any Decoder) throws {
      let container = try decoder.container(keyedBy: CodingKeys.self)
      flavor = try container.decode(Int.self, forKey: .flavor)
      quantity = try container.decode(Int.self, forKey: .quantity)
      wantsExtras = try container.decode(Bool.self, forKey: .wantsExtras)
      sprinkles = try container.decode(Bool.self, forKey: .sprinkles)
    }

    func encode(to encoder: any Encoder) throws {
      var container = encoder.container(keyedBy: CodingKeys.self)
      try container.encode(flavor, forKey: .flavor)
      try container.encode(quantity, forKey: .quantity)
      try container.encode(wantsExtras, forKey: .wantsExtras)
      try container.encode(sprinkles, forKey: .sprinkles)
    }
  }
}

extension Generated {
  @Model class Order {
    static let flavors: [String] = ["Vanilla", "Strawberry", "Chocolate"]

    var flavor = 0
    var quantity = 3
    var wantsExtras = false {
      didSet { if !wantsExtras { sprinkles = false } }
    }
    var sprinkles = false

    var flavorName: String { Self.flavors[flavor] }
  }
}
