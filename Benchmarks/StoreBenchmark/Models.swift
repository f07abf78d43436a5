import Foundation
import Larder

/// About 250 bytes, with two indexes. Twenty documents share each `team`.
@Model struct Member {
  @Attribute(.indexed) var team: Int
  @Attribute(.indexed) var joined: Date
  var name: String
  var email: String
  var score: Double
  var tags: [String]
}

/// `Member` as a class, which a context tracks.
@Model final class TrackedMember {
  @Attribute(.indexed) var team: Int
  @Attribute(.indexed) var joined: Date
  var name: String
  var email: String
  var score: Double
  var tags: [String]

  init(_ member: Member) {
    team = member.team
    joined = member.joined
    name = member.name
    email = member.email
    score = member.score
    tags = member.tags
  }
}

extension Member {
  /// One of `total` members. A team's members lie far apart, and not on one page.
  init(_ number: Int, of total: Int) {
    self.init(
      team: number % max(1, total / 20),
      joined: Date(timeIntervalSince1970: Double(1_600_000_000 + number)),
      name: "Ursula Person \(number)", email: "person\(number)@example.com",
      score: Double(number % 10_000) / 100,
      tags: ["swift", "storage", "a third tag, somewhat longer than the others"])
  }
}

/// Makes stores in a temporary directory, and removes them when it goes.
final class Scratch {
  private let directory: URL = FileManager.default.temporaryDirectory.appending(
    path: "larder-benchmark-\(UUID())")

  deinit {
    try? FileManager.default.removeItem(at: directory)
  }

  /// An empty store, in place of any earlier one with this name.
  func store(_ name: String) throws -> DocumentStore {
    let path = directory.appending(path: name).path
    try? FileManager.default.removeItem(atPath: path)
    return try DocumentStore(path: path, for: Member.self, TrackedMember.self)
  }
}
