import Larder

// notes-service [STORE] [PORT]

let arguments = CommandLine.arguments.dropFirst()
let path = arguments.first ?? "notes.larder"

let notes = Notes(
  store: try DocumentStore(path: path, for: Note.self, options: .init(keptChanges: 100_000)))
try serve(port: arguments.dropFirst().first.flatMap { UInt16($0) } ?? 8080, notes.respond)
