import Foundation
import Larder

extension Notes {
  private struct Name: Decodable { let name: String }
  private struct Text: Decodable { let text: String }
  private struct List: Encodable {
    let notes: [Note]
    let next: String?
  }

  func respond(to request: Request) async -> Response {
    do {
      return try await route(request)
    } catch {
      let status =
        switch error {
        case is Missing, StoreError.Code.danglingLink: 404
        case is Outdated: 412
        case is DecodingError, StoreError.Code.invalidQuery: 400
        case StoreError.Code.uniqueViolation: 409
        case StoreError.Code.busy: 503
        default: 500
        }
      if status == 500 { FileHandle.standardError.write(Data("\(error)\n".utf8)) }
      return Response(status: status)
    }
  }

  private func route(_ request: Request) async throws -> Response {
    func body<Body: Decodable>(_ type: Body.Type) throws -> Body {
      try LarderJSONDecoder().decode(type, from: request.body)
    }
    let id = request.path.dropFirst().first.flatMap(UUID.init)
    let pattern = request.path.enumerated().map { $0 == 1 ? ":id" : $1 }.joined(separator: "/")
    switch (request.method, pattern, id) {
    case ("POST", "notebooks", nil):
      let notebook = Notebook(name: try body(Name.self).name)
      try await create(notebook)
      return try json(notebook, status: 201)
    case ("DELETE", "notebooks/:id", let id?):
      try await deleteNotebook(id)
      return Response(status: 204)
    case ("POST", "notebooks/:id/notes", let id?):
      let note = Note(notebook: id, text: try body(Text.self).text)
      try await create(note)
      return try json(note, status: 201)
    case ("GET", "notebooks/:id/notes", let id?):
      let size = min(request.query["size"].flatMap(Int.init) ?? 20, 100)
      let page = try await page(in: id, size: size, after: request.query["after"])
      return try json(List(notes: page.items, next: page.next))
    case ("GET", "notes/:id", let id?):
      let (note, revision) = try await note(id)
      return try json(note, revision: revision)
    case ("PUT", "notes/:id", let id?):
      guard let tag = request.headers["if-match"] else { return Response(status: 428) }
      let (note, revision) = try await edit(
        id, text: body(Text.self).text, ifAt: Revision(tag.filter { $0 != "\"" }))
      return try json(note, revision: revision)
    default: throw Missing()
    }
  }

  private func json(_ value: some Encodable, status: Int = 200, revision: Revision? = nil) throws
    -> Response
  {
    var headers = ["Content-Type": "application/json"]
    headers["ETag"] = revision.map { "\"\($0)\"" }
    return Response(status: status, headers: headers, body: try LarderJSONEncoder().encode(value))
  }
}
