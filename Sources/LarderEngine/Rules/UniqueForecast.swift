import LarderJSON
import LarderPlatform

/// Tells, before anything is written, whether many changes together would keep the unique rules.
///
/// Only the final state counts, so documents may trade values.
struct UniqueForecast: ~Copyable {
  private let collection: DocumentCollection
  private let reader: DocumentReader
  /// Each new value after its index's position, and the document that would have it.
  private var values: KeyTable = KeyTable()
  private var holders: [(key: DocumentKey, id: DocumentID)] = []
  /// For each unique index, the documents whose stored entries would go.
  private var leaving: [Set<DocumentKey>]
  private var scratch: ByteBuffer = ByteBuffer()

  init(for collection: DocumentCollection, in reader: DocumentReader) {
    self.collection = collection
    self.reader = reader
    leaving = collection.uniqueIndexes.map { _ in [] }
  }

  /// Throws if an earlier mutation has given another document the same value.
  mutating func add(_ mutation: Mutation, id: DocumentID) throws {
    guard let new = mutation.new else { return }
    for (position, index) in collection.uniqueIndexes.enumerated()
    where !index.isUntouched(by: mutation) {
      leaving[position].insert(mutation.key)
      var given: [[UInt8]] = []
      try index.forEachValue(of: new, scratch: &scratch) { _, value in
        if index.hasNoNullOrArray(value) { given.append(value.array) }
      }
      for value in given {
        let numbered = ByteView.with(bytesOf: position) { $0.array } + value
        let (number, isNew) = numbered.withView { values.add($0) }
        if isNew { holders.append((mutation.key, id)) }
        guard holders[number].key != mutation.key else { continue }
        throw try value.withView {
          try lookup(position).clash(id, with: holders[number].key, over: $0)
        }
      }
    }
  }

  /// Throws if a document that keeps its value has one of the new ones.
  func checkAgainstStored() throws {
    for number in holders.indices {
      let position = values[number].load(Int.self, at: 0)
      let (lookup, value) = (lookup(position), values[number].slice(8, values[number].count))
      try lookup.forEachHolder(of: value) { other in
        guard !leaving[position].contains(other),
          try !reader.isExpired(reader.indexedDocument(at: other, in: collection), in: collection)
        else { return true }
        throw try lookup.clash(holders[number].id, with: other, over: value)
      }
    }
  }

  private func lookup(_ position: Int) -> IndexLookup {
    IndexLookup(index: collection.uniqueIndexes[position], collection: collection, reader: reader)
  }
}
