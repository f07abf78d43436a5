import BenchmarkHarness
import Foundation
import Larder

/// Members in each form that a store starts from. A store asks for its form in `prepare`, so that
/// making it is never timed.
final class Batch {
  enum IDs { case ordered, random }

  let members: [Member]
  private(set) lazy var plain: [PlainMember] = members.map(PlainMember.init)
  /// The documents as Larder writes them, end to end, and where each begins and the last ends.
  private(set) lazy var encoded: (bytes: [UInt8], offsets: [Int]) = {
    let coder = DirectCoder()
    var (bytes, offsets) = ([UInt8](), [0])
    for member in members {
      guard let text = try? coder.encode(member) else { fatalError("cannot encode \(member)") }
      bytes += text
      offsets.append(bytes.count)
    }
    return (bytes, offsets)
  }()

  var count: Int { members.count }
  /// Twenty members share each team.
  var teams: Int { max(1, count / 20) }

  init(_ members: [Member]) {
    self.members = members
  }

  /// Generates members whose index entries come in no order: a team's lie far apart, and each
  /// second from `Batch.date(0)` on is when one of them joined. A large one is about 100 KB.
  convenience init(count: Int, ids: IDs = .ordered, isLarge: Bool = false) {
    var random = SeededGenerator(seed: UInt64(count))
    let places = (0..<count).shuffled(using: &random)
    let seconds = (0..<count).shuffled(using: &random)
    self.init(
      (0..<count).map { number in
        Member(
          id: ids == .ordered ? .ordered() : random.uuid(), name: "Ursula Person \(number)",
          email: "person\(number)@example.com", team: places[number] % max(1, count / 20),
          joined: Self.date(seconds[number]), score: Double(number * 7919 % 100_000) / 100,
          isActive: number % 3 != 0,
          tags: isLarge
            ? (0..<2000).map { "keyword \($0) of \(number + 10_000)" }
            : ["swift", "storage", "tag\(number % 50)"],
          address: Member.Address(
            street: "\(number % 9000) Long Meadow Road", city: "Portland",
            zip: "97\(100 + number % 900)"),
          notes: isLarge
            ? String(repeating: "Member \(number + 10_000) wrote \"hello\" today.\n", count: 1400)
            : "Prefers mornings")
      })
  }

  static func date(_ second: Int) -> Date {
    Date(timeIntervalSince1970: Double(1_600_000_000 + second))
  }

  /// Up to `count` different members, in a random order that is the same in every run.
  func sample(_ count: Int) -> [Member] {
    var random = SeededGenerator()
    return members.indices.shuffled(using: &random).prefix(count).map { members[$0] }
  }
}
