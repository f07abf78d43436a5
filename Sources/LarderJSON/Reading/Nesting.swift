import LarderPlatform
import SwiftShims

/// How deep a coder that recurses through a user's types may go.
///
/// Their frames can be of any size, so beyond a few levels it also looks at the stack that is left.
@usableFromInline
package enum Nesting {
  private final class Stack: ThreadCached {
    static let cache: ThreadCache<Stack> = ThreadCache()
    /// The lowest address, or 0 where it is not known.
    let end: UInt

    init() {
      var (low, high): (UInt, UInt) = (0, 0)
      end = _swift_stdlib_getCurrentStackBounds(&low, &high) ? low : 0
    }
  }

  /// Whether an array or an object may begin inside `depth` others.
  @inlinable @inline(__always)
  package static func allows(_ depth: Int) -> Bool { depth < 16 || hasRoom(at: depth) }

  @usableFromInline @inline(never)
  static func hasRoom(at depth: Int) -> Bool {
    var marker = depth
    let here = withUnsafeMutablePointer(to: &marker) { UInt(bitPattern: $0) }
    // Under Address Sanitizer the marker is on the heap, and the difference wraps or is huge.
    return depth < JSONReader.maximumDepth
      && here &- Stack.cache.shared(orMake: Stack.init).end > 64 << 10
  }

  package static var refusal: String {
    "values are nested more than \(JSONReader.maximumDepth) levels deep, or too deep for this thread's stack"
  }
}
