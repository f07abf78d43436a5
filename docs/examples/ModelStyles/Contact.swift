import Larder

/// Models as people bring them, with their `Codable` written by hand.
enum HandWritten {}

/// The same models with the hand-written parts deleted.
enum Generated {}

// A class with only constants and no id, where a null or missing phone number becomes "".

extension HandWritten {
  @Model class Contact {
    let name: String
    let phone: String

    enum CodingKeys: String, CodingKey {
      case name = "full_name"
      case phone
    }

    required init(from decoder: any Decoder) throws {
      let container = try decoder.container(keyedBy: CodingKeys.self)
      name = try container.decode(String.self, forKey: .name)
      phone = try container.decodeIfPresent(String.self, forKey: .phone) ?? ""
    }

    func encode(to encoder: any Encoder) throws {
      var container = encoder.container(keyedBy: CodingKeys.self)
      try container.encode(name, forKey: .name)
      try container.encode(phone, forKey: .phone)
    }
  }
}

extension Generated {
  @Model class Contact {
    @Attribute(.key("full_name")) let name: String
    @Attribute(.default("")) let phone: String
  }
}
