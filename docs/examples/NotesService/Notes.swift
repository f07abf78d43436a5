import Foundation
import Larder

@Model struct Notebook {
  @Attribute(.unique) var name: String
}

@Model struct Note {
  @Attribute(.link(to: Notebook.self, onDelete: .cascade)) var notebook: UUID
  var text: String
}

/// The service's work, which knows nothing of HTTP. One value serves every request.
struct Notes: Sendable {
  struct Missing: Error {}
  struct Outdated: Error {}

  let store: DocumentStore

  func create(_ model: some Model & Sendable) async throws {
    try await store.write { tx in try tx.insert(model) }
  }

  func note(_ id: UUID) async throws -> (Note, Revision?) {
    try await store.read { tx in
      guard let note = try tx.get(Note.self, id: id) else { throw Missing() }
      return (note, try tx.revision(of: Note.self, id: id))
    }
  }

  func page(in notebook: UUID, size: Int, after token: String?) async throws -> Page<Note> {
    try await store.read { tx in
      guard try tx.get(Notebook.self, id: notebook) != nil else { throw Missing() }
      return try tx.page(Note.where(\.notebook == notebook), size: size, after: token)
    }
  }

  /// The check and the change are one transaction, so of two racing edits only one succeeds.
  func edit(_ id: UUID, text: String, ifAt revision: Revision?) async throws -> (Note, Revision?) {
    try await store.write { tx in
      guard var note = try tx.get(Note.self, id: id) else { throw Missing() }
      guard try tx.revision(of: Note.self, id: id) == revision else { throw Outdated() }
      note.text = text
      try tx.update(note)
      return (note, try tx.revision(of: Note.self, id: id))
    }
  }

  func deleteNotebook(_ id: UUID) async throws {
    guard try await store.write({ tx in try tx.delete(Notebook.self, id: id) }) else {
      throw Missing()
    }
  }
}
