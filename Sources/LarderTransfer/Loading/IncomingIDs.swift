import LarderEngine
import LarderJSON
import LarderPlatform

/// Decides which field of a file's documents is their id, and gives one to a document that lacks it.
final class IncomingIDs {
  static var usual: [FieldPath] { [FieldPath(name: "id")] }

  private let mayAppend: Bool
  private let wording: LoadWording
  private var edited: ByteBuffer = ByteBuffer()

  /// Unless it `mayAppend`, it makes no id for a collection that had documents before the load.
  init(mayAppend: Bool, wording: LoadWording) {
    (self.mayAppend, self.wording) = (mayAppend, wording)
  }

  /// In lower case, likeliest first.
  static func likelyNames(for collection: String) -> [String] {
    ["id", "_id", "uuid", collection.lowercased() + "id", collection.lowercased() + "_id"]
  }

  /// The id for a new collection, if its first document has a likely one.
  static func suggested(by json: ByteView, for collection: String) -> [FieldPath]? {
    let members = json.memberNames
    return likelyNames(for: collection).lazy.compactMap { wanted in
      members.first { $0 == wanted } ?? members.first { $0.lowercased() == wanted }
    }.first.map { [FieldPath(name: $0)] }
  }

  /// The document with its `member`'s name in the file as its id, or else a new UUID. It lasts until the next call.
  ///
  /// Nil if the id has another name than `id`, where a document without it is more likely a mistake.
  func adding(
    to json: ByteView, member: String?, in collection: DocumentCollection, hadDocuments: Bool
  )
    throws -> ByteView?
  {
    let path = collection.rules.id[0]
    guard path.names == ["id"] || (member != nil && path.names.count == 1) else { return nil }
    guard member != nil || mayAppend || !hadDocuments else {
      throw StoreError(
        .invalidID,
        "this document has no id, and \(collection.name) already has documents, which a second load would repeat",
        advice: wording.toAppend, collection: collection.name, field: "id")
    }
    var id = ByteBuffer()
    if let member { id.appendJSON(member) } else { id.appendJSON(UUID.ordered()) }
    edited.truncate()
    try edited.append(json, setting: path.names[0], to: id.view, first: true)
    return edited.view
  }
}
