import LarderPlatform

/// Follows cascades depth first, and stops when it has found enough work.
struct CascadeWalk {
  private enum Step {
    case open(DocumentAddress)
    case finish(DocumentAddress)
  }

  /// Each comes after all that it takes with it.
  private(set) var finished: [DocumentAddress] = []
  /// For each document on the way from the root to where the walk is, the references to it.
  private var path: [[DeletePlan.Nullification]] = []
  private var seen: Set<DocumentAddress> = []
  private var work: Int = 0
  private var limit: Int
  private let layout: Layout
  private let source: StoreDeleteSource

  init(limit: Int, in reader: DocumentReader) {
    self.limit = limit
    layout = reader.layout
    source = StoreDeleteSource(reader: reader, policy: .ordinary)
  }

  var openNullifications: [DeletePlan.Nullification] { Array(path.joined()) }

  /// Whether the whole of a document's cascade fits in the room that is left.
  mutating func finishes(_ root: DocumentAddress) throws -> Bool {
    var steps = [Step.open(root)]
    while work < limit, let step = steps.popLast() {
      switch step {
      case .open(let address):
        guard seen.insert(address).inserted else { continue }
        steps.append(.finish(address))
        steps += try open(address).reversed().map(Step.open)
        // Walking a long chain again for every few links of it would cost the square of its length.
        limit = max(limit, 2 * path.count)
      case .finish(let address):
        path.removeLast()
        finished.append(address)
        work += 1
      }
    }
    return steps.isEmpty
  }

  /// Notes the references that a document's delete takes away, and returns what goes with it.
  private mutating func open(_ address: DocumentAddress) throws -> [DocumentAddress] {
    let collection = layout.collections[address.collection]
    var (taken, losses): ([DocumentAddress], [DeletePlan.Nullification]) = ([], [])
    defer {
      path.append(losses)
      work += losses.count
    }
    for link in collection.links where link.rule.onOwnDelete == .cascade {
      taken += try source.targets(of: address, in: link).map {
        DocumentAddress(collection: link.target, key: $0.key)
      }.filter { try source.id(of: $0) != nil }
    }
    guard !collection.incomingLinks.isEmpty, let id = try source.id(of: address) else {
      return taken
    }
    let room = limit - work
    // Where null reads as the default, only the delete itself can tell whether the reference goes.
    for link in collection.incomingLinks
    where link.rule.onDelete == .cascade
      || (link.rule.onDelete == .nullify && link.field.rule.nullIsDefault != true)
    {
      func holder(_ key: DocumentKey) -> DocumentAddress {
        DocumentAddress(collection: link.holder, key: key)
      }
      let seen = seen
      func isSeen(_ key: DocumentKey) -> Bool { seen.contains(holder(key)) }
      try source.forEachHolder(of: id, in: link, isSettled: isSeen) { key in
        guard !isSeen(key) else { return true }
        if link.rule.onDelete == .cascade {
          taken.append(holder(key))
        } else {
          losses.append((holder: holder(key), links: [(link: link, ids: Set([id]))]))
        }
        return taken.count + losses.count < room
      }
    }
    return taken
  }
}
