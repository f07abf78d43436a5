/// An array, or a dictionary with string keys, that reads a node's text itself.
///
/// The standard library's `init(from:)` makes a container, and for a dictionary reads the text twice.
protocol DecodableCollection {
  static var kind: JSONKind { get }
  init(reading node: DecodingNode) throws
}

extension Dictionary: DecodableCollection where Key == String, Value: Decodable {
  static var kind: JSONKind { .object }

  @_specialize(where Value == String) @_specialize(where Value == Int)
  @_specialize(where Value == Double)
  init(reading node: DecodingNode) throws {
    self = [:]
    var reader = node.reader
    do {
      var hasMember = try reader.beginObject()
      while hasMember {
        let key = try reader.readKey().string
        if index(forKey: key) == nil {
          updateValue(try node.decodeChild(Value.self, from: &reader) { .name(key) }, forKey: key)
        } else {
          try reader.skipValue()
        }
        hasMember = try reader.nextMember()
      }
    } catch {
      throw node.decodingError(error, decoding: [String: Any].self)
    }
    // A keyed container that has begun on the same object has yet to list its other members.
    if node.progress == .notBegun { node.complete(at: reader.offset) }
  }
}

extension Array: DecodableCollection where Element: Decodable {
  static var kind: JSONKind { .array }

  // Invariant: the first `count` elements of `room` are initialised. An array that is not specialised
  // looks up its buffer's metadata at every `append`.
  init(reading node: DecodingNode) throws {
    var reader = node.reader
    var (count, capacity) = (0, 16)
    var room = UnsafeMutablePointer<Element>.allocate(capacity: capacity)
    defer {
      room.deinitialize(count: count)
      room.deallocate()
    }
    do {
      var hasElement = try reader.beginArray()
      while hasElement {
        if count == capacity {
          capacity *= 2
          let larger = UnsafeMutablePointer<Element>.allocate(capacity: capacity)
          larger.moveInitialize(from: room, count: count)
          room.deallocate()
          room = larger
        }
        let index = count
        room.advanced(by: index).initialize(
          to: try node.decodeChild(Element.self, from: &reader) { .index(index) })
        count &+= 1
        hasElement = try reader.nextElement()
      }
    } catch {
      throw node.decodingError(error, decoding: [Any].self)
    }
    node.complete(at: reader.offset)
    // With no capacity, the initializer below would write to the one empty array that all threads share.
    guard count > 0 else {
      self = []
      return
    }
    self.init(unsafeUninitializedCapacity: count) { elements, filled in
      elements.baseAddress?.moveInitialize(from: room, count: count)
      (filled, count) = (count, 0)
    }
  }
}

/// Remembers which types are `DecodableCollection`s, because a cast to a protocol is slow.
struct CollectionTypes {
  private var known: [(type: Any.Type, collection: (any DecodableCollection.Type)?)] = []

  /// Nil unless the type is a collection of the kind that `reader` is at, and may nest there.
  @inline(__always)
  mutating func collection<Value>(_ type: Value.Type, at reader: JSONReader)
    -> (any DecodableCollection.Type)?
  {
    guard MemoryLayout<Value>.size == MemoryLayout<[Int]>.size, let collection = lookUp(type),
      collection.kind == reader.kind, Nesting.allows(reader.depth)
    else { return nil }
    return collection
  }

  @inline(never)
  private mutating func lookUp(_ type: Any.Type) -> (any DecodableCollection.Type)? {
    if let entry = known.first(where: { $0.type == type }) { return entry.collection }
    if known.count == 32 { known.removeLast() }
    known.insert((type, type as? any DecodableCollection.Type), at: 0)
    return known[0].collection
  }
}
