import LarderEngine
import LarderJSON

/// The terms that a loose word stands for, as they are met in the parts of an index.
struct Completions: ~Copyable {
  enum Source {
    case segment(_ part: Int, TermEntry)
    case tail(Posting)
  }

  private var terms: KeyTable = KeyTable()
  /// For each term, how many documents have it.
  private var counts: [Int] = []
  private var sources: [(term: Int, source: Source)] = []

  mutating func add(_ term: ByteView, count: Int, at source: Source) {
    let (number, isNew) = terms.add(term)
    if isNew { counts.append(0) }
    counts[number] += count
    sources.append((number, source))
  }

  /// The postings of the `limit` commonest terms, among which are those of `always`. Ties go by the terms' bytes.
  func commonest(_ limit: Int, always: [[UInt8]], segmentCount: Int) -> TextSnapshot.Found {
    var isKept = counts.map { _ in counts.count <= limit }
    if counts.count > limit {
      let priorities = counts.indices.map { always.contains(terms[$0].array) ? .max : counts[$0] }
      let order = counts.indices.sorted {
        priorities[$0] != priorities[$1]
          ? priorities[$0] > priorities[$1] : terms[$0].compare(terms[$1]) < 0
      }
      for number in order.prefix(limit) { isKept[number] = true }
    }
    var found = TextSnapshot.Found(entries: Array(repeating: [], count: segmentCount))
    for (term, source) in sources where isKept[term] {
      switch source {
      case .segment(let part, let entry): found.entries[part].append(entry)
      case .tail(let posting): found.tail.postings.append(posting)
      }
    }
    found.tail.postings = Self.union(of: found.tail.postings)
    found.count = counts.max() ?? 0
    return found
  }

  /// The postings of several terms in one segment, where each document has the greatest of its frequencies.
  static func union(of terms: [TermEntry], in segment: Segment, using cursor: PostingCursor) throws
    -> [Posting]
  {
    let (count, documents) = (terms.reduce(0) { $0 + $1.count }, segment.written.documents)
    // Many postings are quicker to put in their places than to sort.
    guard count > documents / 32 else {
      var all: [Posting] = []
      for term in terms {
        cursor.open(term)
        try cursor.forEachPosting { all.append($0) }
      }
      return union(of: all)
    }
    var placed = Array(repeating: Posting(ordinal: 0, frequency: 0, length: 0), count: documents)
    for term in terms {
      cursor.open(term)
      try cursor.forEachPosting {
        if $0.frequency > placed[$0.ordinal].frequency { placed[$0.ordinal] = $0 }
      }
    }
    placed.removeAll { $0.frequency == 0 }
    return placed
  }

  private static func union(of postings: [Posting]) -> [Posting] {
    var last = -1
    return postings.sorted { ($0.ordinal, $1.frequency) < ($1.ordinal, $0.frequency) }.filter {
      posting in
      defer { last = posting.ordinal }
      return posting.ordinal != last
    }
  }
}
