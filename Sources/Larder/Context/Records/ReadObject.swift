import LarderPlatform

/// All that a context knows of an object that it has only read. A `Record` is made from it when one is first asked for.
struct ReadObject {
  /// Nil once it has been freed.
  ///
  /// Invariant: it is of its table's class, and its state reports that it is being freed, as for a `Record`.
  /// It is not `unowned(unsafe)`, because Swift 6.3 then takes a dictionary's nil for a value.
  private var object: Unmanaged<AnyObject>?
  private let revision: UInt64

  /// Nil unless the object's id can be had back from its key.
  @inline(__always)
  init?<M: ClassModel>(_ object: M, key: DocumentKey, revision: UInt64) {
    guard Self.id(of: M.self, at: key) != nil else { return nil }
    self.object = .passUnretained(object)
    self.revision = revision
  }

  var isFreed: Bool { object == nil }

  mutating func objectWasFreed() { object = nil }

  func makeRecord<M: ClassModel>(of type: M.Type, at key: DocumentKey, in table: RecordTable)
    -> Record
  {
    guard let id = Self.id(of: type, at: key) else {
      preconditionFailure("It is made only for a key that gives its id.")
    }
    let record = Record(id: id, key: key, in: table, stored: .read(revision: revision))
    record.bind(object.map { unsafeDowncast($0.takeUnretainedValue(), to: type) })
    return record
  }

  @inline(__always)
  private static func id<M: ClassModel>(of type: M.Type, at key: DocumentKey) -> DocumentID? {
    guard M.ID.self == Int.self else { return M.ID.self == UUID.self ? .uuid(key) : nil }
    return DocumentID.integer(withKey: key).map { .integer(Int128($0)) }
  }
}
