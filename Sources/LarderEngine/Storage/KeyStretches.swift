import LarderJSON

/// Stretches of the keys of each table, none of which overlap.
final class KeyStretches {
  /// The keys from `start` on that are before `end`.
  struct Stretch {
    var start: [UInt8]
    var end: [UInt8]

    func startsAfter(_ key: ByteView) -> Bool { start.withView { key.compare($0) < 0 } }

    func endsAfter(_ key: ByteView) -> Bool { end.withView { key.compare($0) < 0 } }

    /// Both, and all that lies between them.
    func joined(to other: Stretch) -> Stretch {
      Stretch(
        start: other.start.withView(startsAfter) ? other.start : start,
        end: other.end.withView(endsAfter) ? end : other.end)
    }
  }

  /// Each stretch's start, under its end.
  private let starts: MemoryTables = MemoryTables()

  func stretch(holding key: ByteView, in table: Table) -> Stretch? {
    first(endingAfter: key, in: table).flatMap { $0.startsAfter(key) ? nil : $0 }
  }

  /// Adds a stretch, which takes in any that it overlaps.
  func add(_ added: Stretch, in table: Table) {
    var whole = added
    while let next = added.start.withView({ first(endingAfter: $0, in: table) }),
      next.start.withView(added.endsAfter)
    {
      next.end.withView { starts.delete($0, in: table) }
      whole = whole.joined(to: next)
    }
    put(whole, in: table)
  }

  /// Takes one key out of the stretch that holds it.
  func cut(at key: ByteView, in table: Table) {
    guard let whole = stretch(holding: key, in: table) else { return }
    let gap = Stretch(just: key)
    whole.end.withView { starts.delete($0, in: table) }
    put(Stretch(start: whole.start, end: gap.start), in: table)
    put(Stretch(start: gap.end, end: whole.end), in: table)
  }

  private func first(endingAfter key: ByteView, in table: Table) -> Stretch? {
    Stretch(just: key).end.withView { starts.first(from: $0, in: table) }.map {
      Stretch(start: $0.value.array, end: $0.key.array)
    }
  }

  private func put(_ stretch: Stretch, in table: Table) {
    guard stretch.start != stretch.end else { return }
    stretch.start.withView { start in
      _ = stretch.end.withView { starts.put(start, for: $0, in: table, overwriting: true) }
    }
  }
}

extension KeyStretches.Stretch {
  init(just key: ByteView) { self.init(start: key.array, end: key.array + [0]) }
}
