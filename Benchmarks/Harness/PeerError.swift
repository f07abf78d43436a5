/// A failure of a library that Larder is compared with.
public struct PeerError: Error {
  public let message: String

  public init(message: String) {
    self.message = message
  }
}
