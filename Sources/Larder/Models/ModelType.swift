import LarderPlatform
import Synchronization

/// Everything that a store knows about one Swift type.
///
/// It is filled in while the store opens, and does not change afterwards.
final class ModelType: @unchecked Sendable {
  let swiftType: any Model.Type
  let name: String
  /// What `@Model` found, if it made this type.
  let shape: _Shape?
  let isClass: Bool
  /// The same type, if it is a `@Model` class.
  let classType: (any ClassModel.Type)?
  var rules: CollectionRules
  var fields: [AnyKeyPath: NamedField] = [:] {
    didSet { literals.withLock { $0 = KnownLiterals() } }
  }
  /// The fields that a schema named by hand, which every write checks against the JSON.
  var handNamedFields: [NamedField] = []
  /// By the position of their property.
  var relationships: [Int: Relationship] = [:]
  /// The same, in the order of their properties.
  var sides: [Relationship] = [] {
    didSet { hasInverseSides = sides.contains(where: \.isInverse) }
  }
  /// The stored sides that keep a rank.
  var rankedSides: [Relationship] = [] {
    didSet { hasRankedSides = true }
  }
  private(set) var hasRankedSides: Bool = false
  private(set) var hasInverseSides: Bool = false
  /// In a container, whether each property is an inverse side; otherwise the shape says.
  var inverseSides: [Bool]?
  /// The types that this one links to, which a store opens with it.
  var targets: [any Model.Type] = []
  /// The other products whose indexes it declares.
  var providers: [any IndexProvider.Type] = []
  var idField: NamedField?
  var decoder: LarderJSONDecoder = .storage
  /// Whether an id has been seen to survive encoding and decoding.
  let hasProvenID: Atomic<Bool> = Atomic(false)
  /// Whether the store's record of what it reads lacks what only a document can show.
  let awaitsSample: Atomic<Bool> = Atomic(false)
  var onError: @Sendable (any Error) -> Void = { _ in }
  let hasReportedCopy: Atomic<Bool> = Atomic(false)
  let knownPaths: Locked<KnownPaths> = Locked(KnownPaths())
  /// The prefix that the collection had when it was last looked for.
  private let prefix: Atomic<UInt32> = Atomic(0)
  private let literals: Locked<KnownLiterals> = Locked(KnownLiterals())
  private let idKeyPaths: Locked<[Declaration.Name]> = Locked([])

  init<M: Model>(_ type: M.Type) throws {
    swiftType = type
    name = M.collection
    shape = M._shape
    isClass = type is AnyClass
    classType = type as? any ClassModel.Type
    rules = CollectionRules(name: name, id: [FieldPath(name: "id")])
    guard M.SchemaRoot.self == M.self || shape == nil else {
      throw invalid(
        "\(M.self) is a subclass of the model \(M.SchemaRoot.self), and a store cannot keep a subclass's properties"
      )
    }
    if shape != nil, let superclass = (type as? AnyClass).flatMap(_getSuperclass) {
      throw invalid(
        "\(M.self) inherits from \(superclass), whose properties @Model cannot see or store",
        advice: "Hold them in an @Embeddable struct.")
    }
    try declare(M.schema.declarations, idKeyPath: \M.id)
  }

  func collection(in transaction: DocumentTransaction) throws -> DocumentCollection {
    let known = prefix.load(ordering: .relaxed)
    if let found = transaction.collection(withPrefix: known) {
      return found
    }
    guard let found = try? transaction.collection(named: name) else {
      throw StoreError(
        .notFound, "the collection \(name) has been dropped", advice: "Open the store again.",
        collection: name)
    }
    prefix.store(found.prefix, ordering: .relaxed)
    return found
  }

  /// Whether its models are objects that tell a context when they change.
  var isTracked: Bool { isClass && shape != nil }

  func field(for keyPath: AnyKeyPath) -> NamedField? {
    // A literal is one object each time, and hashing a key path is slow.
    if let known = literals.withLock({ $0.field(for: keyPath) }) { return known }
    if let field = fields[keyPath] {
      literals.withLock { $0.add(keyPath, for: field) }
      return field
    }
    // Generic code cannot spell a plain model's own `\.id`, so it is known by its description.
    guard let idField, type(of: keyPath).valueType == type(of: idField.keyPath).valueType else {
      return nil
    }
    return idKeyPaths.withLock { known in
      if known.contains(where: { $0.keyPath == keyPath }) { return idField }
      guard String(reflecting: keyPath) == "\\\(swiftType).id" else { return nil }
      known.append(Declaration.Name(keyPath, nil))
      return idField
    }
  }

  func invalid(_ message: String, advice: String? = nil, field: String? = nil) -> StoreError {
    StoreError(.invalidSchema, message, advice: advice, collection: name, field: field)
  }
}

/// The key path objects that have been looked up lately. Holding one keeps its address from becoming another's.
private struct KnownLiterals: @unchecked Sendable {
  private var addresses: [ObjectIdentifier] = []
  private var entries: [(keyPath: AnyKeyPath, field: NamedField)] = []

  func field(for keyPath: AnyKeyPath) -> NamedField? {
    addresses.firstIndex(of: ObjectIdentifier(keyPath)).map { entries[$0].field }
  }

  mutating func add(_ keyPath: AnyKeyPath, for field: NamedField) {
    if addresses.count == 64 { (addresses, entries) = ([], []) }
    addresses.append(ObjectIdentifier(keyPath))
    entries.append((keyPath, field))
  }
}

extension LarderJSONDecoder {
  /// How stored documents are read.
  package static let storage: LarderJSONDecoder = {
    var decoder = LarderJSONDecoder()
    decoder.dateDecodingStrategy = .rfc3339
    (decoder.readsExtendedJSON, decoder.usesStoredKeys) = (true, true)
    return decoder
  }()
}

extension LarderJSONEncoder {
  /// How stored documents are written.
  package static let storage: LarderJSONEncoder = {
    var encoder = LarderJSONEncoder()
    encoder.dateEncodingStrategy = .rfc3339
    encoder.usesStoredKeys = true
    return encoder
  }()
}
