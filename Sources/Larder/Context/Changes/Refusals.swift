/// The calls on a context that could not throw and could not be carried out. A save throws the first.
struct Refusals {
  /// Holding the model keeps its address from becoming another's.
  private var all: [(model: AnyObject?, error: any Error, isWithdrawn: Bool)] = []
  /// For each model, the positions of its refusals that stand.
  private var positions: [ObjectIdentifier: [Int]] = [:]
  private var standingCount: Int = 0
  /// Every refusal before this position has been withdrawn.
  private var firstStanding: Int = 0

  var isEmpty: Bool { standingCount == 0 }

  mutating func first() -> (any Error)? {
    firstStanding = all[firstStanding...].firstIndex { !$0.isWithdrawn } ?? all.count
    return isEmpty ? nil : all[firstStanding].error
  }

  mutating func append(_ error: any Error, about model: AnyObject?) {
    if let model { positions[ObjectIdentifier(model), default: []].append(all.count) }
    all.append((model, error, false))
    standingCount += 1
  }

  /// Takes back the last `append`.
  mutating func removeLast() {
    defer { firstStanding = min(firstStanding, all.count) }
    guard let last = all.popLast(), !last.isWithdrawn else { return }
    if let model = last.model { _ = positions[ObjectIdentifier(model)]?.popLast() }
    standingCount -= 1
  }

  /// Returns the positions of the model's refusals, which no longer count.
  mutating func withdraw(about model: AnyObject) -> [Int] {
    let own = positions.removeValue(forKey: ObjectIdentifier(model)) ?? []
    for position in own { all[position].isWithdrawn = true }
    standingCount -= own.count
    return own
  }

  /// Takes back a `withdraw`.
  mutating func restore(_ withdrawn: [Int], about model: AnyObject) {
    positions[ObjectIdentifier(model)] = withdrawn
    for position in withdrawn { all[position].isWithdrawn = false }
    standingCount += withdrawn.count
    firstStanding = min(firstStanding, withdrawn.first ?? .max)
  }

  /// Frees those that have been withdrawn, once no undo can ask for them.
  mutating func trim() { if isEmpty { self = Refusals() } }
}
