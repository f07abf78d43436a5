import LarderPlatform

/// The readers that a store's selections have finished with. Making one costs as much as a small query does.
final class SpareReaders: Sendable {
  /// Invariant: one query at a time has it, and in between it refers to no transaction.
  final class Spare: @unchecked Sendable {
    let reader: RowReader
    fileprivate let keyPaths: [AnyKeyPath]
    fileprivate let translation: FilterTranslation

    fileprivate init(for keyPaths: [AnyKeyPath], of filter: FilterTranslation) throws {
      self.keyPaths = keyPaths
      translation = try FilterTranslation(for: filter.type, in: filter.scope)
      reader = try RowReader(of: keyPaths.map(ValueNode.property), using: translation)
    }
  }

  private static var capacity: Int { 32 }

  /// The latest is last.
  private let spares: Locked<[Spare]> = Locked([])

  /// A reader for the caller to give back; nil unless each value is one of the model's own fields.
  func take(for values: [ValueNode], of filter: FilterTranslation) throws -> Spare? {
    let known = spares.withLock { spares in
      spares.lastIndex { spare in
        spare.translation.collection === filter.collection
          && values.elementsEqual(spare.keyPaths) { $0.keyPath === $1 }
      }.map { spares.remove(at: $0) }
    }
    if let known {
      known.translation.move(to: filter.scope)
      return known
    }
    let keyPaths = values.compactMap(\.keyPath).filter { filter.type.field(for: $0) != nil }
    return keyPaths.count == values.count ? try Spare(for: keyPaths, of: filter) : nil
  }

  func giveBack(_ spare: Spare) {
    spare.reader.forgetRow()
    spare.translation.move(to: nil)
    spares.withLock { spares in
      if spares.count == Self.capacity { spares.removeFirst() }
      spares.append(spare)
    }
  }
}
