import BenchmarkHarness
import Foundation
import Larder

/// About 325 bytes, with two indexes.
@Model struct Member: Hashable, Sendable {
  @Embeddable struct Address: Hashable, Sendable {
    var street: String
    var city: String
    var zip: String
  }

  var id: UUID
  var name: String
  var email: String
  @Attribute(.indexed) var team: Int
  @Attribute(.indexed) var joined: Date
  var score: Double
  var isActive: Bool
  var tags: [String]
  var address: Address
  var notes: String
}

/// `Member` with no macros.
struct PlainMember: Model {
  struct Address: Codable {
    var street: String
    var city: String
    var zip: String
  }

  static let schema: Schema<PlainMember> = [.index(\.team, "team"), .index(\.joined, "joined")]

  var id: UUID
  var name: String
  var email: String
  var team: Int
  var joined: Date
  var score: Double
  var isActive: Bool
  var tags: [String]
  var address: Address
  var notes: String
}

/// `Member` as a class, which a context tracks.
@Model final class TrackedMember {
  let id: UUID
  var name: String
  var email: String
  @Attribute(.indexed) var team: Int
  @Attribute(.indexed) var joined: Date
  var score: Double
  var isActive: Bool
  var tags: [String]
  var address: Member.Address
  var notes: String

  init(_ member: Member) {
    id = member.id
    name = member.name
    email = member.email
    team = member.team
    joined = member.joined
    score = member.score
    isActive = member.isActive
    tags = member.tags
    address = member.address
    notes = member.notes
  }
}

/// One of the three ways to declare a member, all with the same document.
protocol MemberForm: Model where ID == UUID {
  var member: Member { get }
}

extension Member: MemberForm {
  var member: Member { self }
}

extension PlainMember: MemberForm {
  init(_ member: Member) {
    self.init(
      id: member.id, name: member.name, email: member.email, team: member.team,
      joined: member.joined, score: member.score, isActive: member.isActive, tags: member.tags,
      address: Address(
        street: member.address.street, city: member.address.city, zip: member.address.zip),
      notes: member.notes)
  }

  var member: Member {
    Member(
      id: id, name: name, email: email, team: team, joined: joined, score: score,
      isActive: isActive, tags: tags,
      address: Member.Address(street: address.street, city: address.city, zip: address.zip),
      notes: notes)
  }
}

extension TrackedMember: MemberForm {
  var member: Member {
    Member(
      id: id, name: name, email: email, team: team, joined: joined, score: score,
      isActive: isActive, tags: tags, address: address, notes: notes)
  }
}

extension Checksum {
  @inline(__always)
  mutating func add(_ model: some MemberForm) {
    consume(model)
    add(key: model.id.checksumKey) { model.member }
  }
}

extension UUID {
  var checksumKey: Int { unsafeBitCast(uuid, to: (Int, Int).self).1 }
}
