import Foundation

// Just enough HTTP/1.1 for the example: loopback only, and one request a connection.

struct Request: Sendable {
  let method: String
  let path: [String]
  let query: [String: String]
  /// By their names in lower case.
  let headers: [String: String]
  let body: Data
}

struct Response: Sendable {
  var status: Int
  var headers: [String: String] = [:]
  var body: Data = Data()
}

/// Prints the port, which is any free one for 0, and serves until the process ends.
func serve(port: UInt16, _ respond: @escaping @Sendable (Request) async -> Response) throws -> Never
{
  signal(SIGPIPE, SIG_IGN)
  let listener = socket(AF_INET, streamSocket, 0)
  var (address, length, yes) = (sockaddr_in(), socklen_t(MemoryLayout<sockaddr_in>.size), Int32(1))
  (address.sin_family, address.sin_port) = (sa_family_t(AF_INET), port.bigEndian)
  address.sin_addr.s_addr = UInt32(0x7F00_0001).bigEndian
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, 4)
  let isListening = withUnsafeMutablePointer(to: &address) {
    $0.withMemoryRebound(to: sockaddr.self, capacity: 1) {
      bind(listener, $0, length) == 0 && listen(listener, 128) == 0
        && getsockname(listener, $0, &length) == 0
    }
  }
  guard isListening else { throw POSIXError(POSIXErrorCode(rawValue: errno) ?? .EIO) }
  FileHandle.standardOutput.write(Data("http://127.0.0.1:\(address.sin_port.bigEndian)\n".utf8))
  while true {
    guard case let client = accept(listener, nil, nil), client != -1 else { continue }
    // Reading blocks, so it has a thread of its own and not one of Swift's tasks.
    Thread.detachNewThread {
      let connection = FileHandle(fileDescriptor: client, closeOnDealloc: true)
      let request = readRequest(from: client)
      Task {
        let response = if let request { await respond(request) } else { Response(status: 400) }
        let headers = response.headers.map { "\($0): \($1)\r\n" }.joined()
        let head =
          "HTTP/1.1 \(response.status) \r\n\(headers)Content-Length: \(response.body.count)\r\nConnection: close\r\n\r\n"
        DispatchQueue.global().async {
          try? connection.write(contentsOf: head.utf8 + response.body)
        }
      }
    }
  }
}

private func readRequest(from client: Int32) -> Request? {
  var (data, piece) = (Data(), [UInt8](repeating: 0, count: 1 << 14))
  while data.count < 1 << 20, case let count = read(client, &piece, piece.count), count > 0 {
    data += piece[..<count]
    guard let gap = data.range(of: Data("\r\n\r\n".utf8)) else { continue }
    let lines = String(decoding: data[..<gap.lowerBound], as: UTF8.self).split(separator: "\r\n")
    let fields = lines.dropFirst().compactMap { $0.wholeMatch(of: /(.+?):\s*(.*)/) }
    let headers = Dictionary(fields.map { ($0.1.lowercased(), String($0.2)) }) { first, _ in first }
    guard data.count - gap.upperBound >= Int(headers["content-length"] ?? "") ?? 0 else { continue }
    guard let words = lines.first?.split(separator: " "), words.count == 3,
      let url = URLComponents(string: String(words[1]))
    else { return nil }
    return Request(
      method: String(words[0]), path: url.path.split(separator: "/").map(String.init),
      query: Dictionary((url.queryItems ?? []).map { ($0.name, $0.value ?? "") }) { first, _ in
        first
      },
      headers: headers, body: data[gap.upperBound...])
  }
  return nil
}

/// `SOCK_STREAM`, which C libraries declare with different types.
private let streamSocket: Int32 = 1
