import Foundation
import Larder

// `@Model` structs.
extension Release1 {
  /// Every kind of value, indexed where an index can hold it.
  @Model struct Sample: Equatable {
    var id: Int
    @Attribute(.indexed) var price: Decimal
    @Attribute(.indexed) var ratio: Double
    @Attribute(.indexed) var taken: Date
    @Attribute(.indexed) var isValid: Bool
    @Attribute(.indexed) var batch: UUID?
    @Attribute(.indexed) var extra: JSONValue
    var serial: UInt64
    var bytes: Data
    var counts: [String: Int]
  }

  /// The last is too large for a page.
  static let samples: [Sample] = [
    Sample(
      id: .min, price: Decimal(string: "-12345678901234567890.123456789")!, ratio: -0.1,
      taken: date(-86_400.25), isValid: false, batch: nil, extra: .null, serial: 0, bytes: Data(),
      counts: [:]),
    Sample(
      id: 0, price: Decimal(string: "19.99")!, ratio: 0.1 + 0.2, taken: date(1_700_000_000.5),
      isValid: true, batch: uuid(9), extra: ["z": [1, "two", true], "a": ["b": 2.5]], serial: .max,
      bytes: Data([0, 255, 128]), counts: ["\"quoted\"\n": -1]),
    Sample(
      id: .max, price: 0, ratio: 1e300, taken: date(0), isValid: true, batch: nil, extra: "large",
      serial: 1, bytes: Data((0..<9000).map { UInt8($0 % 251) }), counts: [:]),
  ]

  /// The macro supplies the id.
  @Model struct Memo {
    var text: String
  }

  /// Keys, defaults and epochs. Tickets 2 to 4 were loaded as JSON.
  @Model struct Ticket: Equatable {
    @Embeddable(fallback: "other") enum Kind: String {
      case bug, other
      case feature = "new-feature"
    }

    @Embeddable struct Contact: Equatable {
      @Attribute(.key("e-mail")) var email: String
      var language: String = "en"
    }

    var id: Int
    @Attribute(.key("summary"), .unique) var title: String
    var kind: Kind = .bug
    @Attribute(.indexed) var priority: Int = 3
    var note: String? = "none"
    @Attribute(.default("web")) let channel: String
    var reference: UUID = UUID()
    @Attribute(.epoch(.secondsSince1970), .indexed) var opened: Date?
    @Attribute(.epoch(.millisecondsSince1970)) var seen: Date?
    @Attribute(.epoch(.secondsSince2001)) var closed: Date?
    var contact: Contact?
    @Transient var isSelected: Bool = false

    static let schema: Schema<Ticket> = [.index(\.kind, \.priority)]
  }

  static let firstTicket: Ticket = Ticket(
    id: 1, title: "Complete", kind: .feature, priority: 1, note: nil, channel: "mail",
    reference: uuid(1), opened: date(1_600_000_000),
    contact: .init(email: "a@example.com", language: "fr"))

  @Model struct Session: Equatable {
    var id: Int
    @Attribute(.unique) var token: String
    @Attribute(.expiry) var ends: Date?
  }

  static let liveSessions: [Session] = [
    Session(id: 1, token: "future", ends: date(32_503_680_000)), Session(id: 2, token: "endless"),
  ]

  static let expiredSession: Session = Session(id: 3, token: "past", ends: date(1_000_000_000))

  /// Goes when its session is swept.
  @Model struct Visit: Equatable {
    var id: Int
    @Attribute(.link(to: Session.self, onDelete: .cascade)) var session: Int
  }

  static let visits: [Visit] = [Visit(id: 1, session: 1), Visit(id: 3, session: 3)]

  @Model struct Target: Equatable {
    var id: Int
  }

  static let targets: [Target] = (1...7).map { Target(id: $0) }

  /// A link with each delete rule in each direction.
  @Model struct Holder: Equatable {
    var id: Int
    @Attribute(.link(to: Target.self, onDelete: .deny)) var needs: Int?
    @Attribute(.link(to: Target.self, onDelete: .nullify)) var likes: Int?
    @Attribute(.link(to: Target.self, onDelete: .nullify)) var lists: [Int] = []
    @Attribute(.link(to: Target.self, onDelete: .cascade)) var follows: Int?
    @Attribute(.link(to: Target.self, onDelete: .nullify, onOwnDelete: .deny)) var guards: Int?
    @Attribute(.link(to: Target.self, onOwnDelete: .cascade)) var owns: Int?
    @Attribute(.link(to: Target.self, onOwnDelete: .nullify)) var borrows: Int?
  }

  static let holders: [Holder] = [
    Holder(id: 1, needs: 1), Holder(id: 2, likes: 2, lists: [3, 2]), Holder(id: 3, follows: 4),
    Holder(id: 4, guards: 5), Holder(id: 5, owns: 6), Holder(id: 6, borrows: 7),
  ]
}
