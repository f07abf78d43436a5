import LarderSearch

extension Loop {
  /// Each reads among as many pending changes as it has taken steps.
  static var reads: [Loop] {
    func reading(_ name: String, _ read: @escaping (ModelContext, Row) throws -> Any?) -> Loop {
      Loop(name) { library, number in
        var row = Row.numbered(2 * number)
        row.tenant = 2
        library.context.upsert(row)
        _ = try read(library.context, row)
      }
    }
    return [
      reading("get") { (try $0.get(Row.self, id: $1.id), try $0.get(Row.self, ids: [0, $1.id])) },
      reading("revision") { try $0.revision(of: Row.self, id: $1.id) },
      reading("fetch a range") {
        try $0.fetch(Row.where(.in(\.priority, range: $1.priority..<$1.priority + 2)))
      },
      reading("first in order") { context, _ in try context.first(Row.all.sorted(by: \.priority)) },
      reading("first of all") { context, _ in try context.first(Row.all) },
      reading("visit") { try $0.forEach(Row.where(\.email == $1.email)) { _ in } },
      reading("count") { context, _ in try context.count(Row.self) },
      reading("exists") { context, _ in try context.exists(Row.where(\.tenant == 1)) },
      reading("page") { context, _ in try context.page(Row.all.sorted(by: \.email), size: 2) },
      reading("select") { try $0.fetch(Row.where(\.email == $1.email).select(\.priority)) },
      reading("sum") { try $0.sum(\.priority, of: Row.where(\.email == $1.email)) },
      reading("least") { context, _ in try context.min(\Row.priority) },
      reading("explain") { try $0.explain(Row.where(\.tenant == 2 && \.email == $1.email)) },
      Loop("take the first job") { library, _ in
        try library.context.first(Book.where(\.state == 0))?.state = 1
      },
      Loop("take the first job, beside another writer") { library, number in
        try library.context.first(Book.where(\.state == 0))?.state = 1
        _ = try library.context.count(Book.self)
        try library.context.store.write { try $0.insert(library.newRow(number)) }
      },
      producing("while another writer adds jobs", first: false),
      producing("while another writer adds urgent jobs", first: true),
      producing("while another process adds jobs", first: true, isElsewhere: true),
      Loop("take two jobs and give one back") { library, number in
        for _ in 0..<2 { try library.context.first(Book.where(\.state == 0))?.state = 1 }
        try library.context.refresh(library.books[number / 2])
      },
      Loop("insert and count models that expire") { library, number in
        library.context.insert(
          Ticket(id: number, until: number == 20 ? .distantPast : .distantFuture))
        let count = try library.context.count(Ticket.self)
        precondition(count == (number < 20 ? number + 1 : number))
      },
      Loop("renew expired models and count") { library, number in
        if number == 0 {
          try library.storeTickets(until: .distantPast)
          for id in 0..<library.count {
            library.context.upsert(Ticket(id: id, until: .distantFuture))
          }
        }
        let count = try library.context.count(Ticket.self)
        precondition(count == library.count)
      },
      Loop("make the first model expire") { library, number in
        if number == 0 { try library.storeTickets(until: .distantFuture) }
        let first = try library.context.first(Ticket.all)
        precondition(first?.id == number)
        library.context.update(Ticket(id: number, until: .distantPast))
        let count = try library.context.count(Ticket.self)
        precondition(count == library.count - number - 1)
      },
      Loop("query beside a model that an index refuses", saves: false) { library, number in
        library.context.insert(
          Note(id: number, text: "", shelf: number, marks: number == 0 ? [1] : nil, flags: [1]))
        let count = try library.context.count(Note.where(\.shelf == number))
        precondition(count == 1)
      },
      Loop("take the last job") { library, _ in
        try library.context.first(Book.where(\.state == 0).sorted(by: \.id, .descending))?.state = 1
      },
      Loop("has changes") { library, number in
        library.context.insert(library.newRow(number))
        library.context.delete(library.newRow(number))
        precondition(!library.context.hasChanges)
      },
      Loop("deleted models") { library, number in
        library.books[number].state = 1
        precondition(library.context.deletedModels.isEmpty)
      },
      Loop("pending models") { library, number in
        library.books[number].state = 1
        let context = library.context
        _ = (context.insertedModels, context.changedModels, context.deletedModels)
        try context.save()
      },
    ]
  }

  /// Takes the first job, while each step's commit adds one: among those that are done if `first`, or else last.
  private static func producing(_ name: String, first: Bool, isElsewhere: Bool = false) -> Loop {
    Loop("take the first job \(name)", keptChanges: isElsewhere ? 100 : nil) { library, number in
      for _ in 0..<2 { try library.context.first(Book.where(\.state == 0))?.state = 1 }
      let count = try library.context.count(Book.self)
      precondition(count == library.count + number)
      let id = first ? -1 - number * 7919 % 100_003 : library.count + number
      try (isElsewhere ? library.otherStore : library.context.store).write {
        try $0.insert(Book(id))
      }
    }
  }

  /// Each asks across a link among as many pending models as it has taken steps.
  static var joins: [Loop] {
    func joining(_ name: String, _ ask: @escaping (ModelContext, _ boss: Row) throws -> Int) -> Loop
    {
      Loop("insert and \(name)") { library, number in
        var (row, boss) = (library.newRow(number), library.newRow(number - 1))
        (row.bossID, row.tenant) = (boss.id, 2)
        library.context.insert(row)
        let found = try ask(library.context, boss)
        precondition(found == 1)
      }
    }
    return [
      joining("join backwards") {
        try $0.fetch(Row.where(\.email == $1.email && .linked(from: \Row.bossID))).count
      },
      joining("join from a narrow inner side") {
        try $0.fetch(Row.where(.in(\.bossID, Row.where(\.email == $1.email)))).count
      },
      joining("join to a wide inner side") {
        try $0.count(Row.where(\.bossID == $1.id && .in(\.bossID, Row.where(\.tenant > 0))))
      },
      joining("find the first of a wide join") { context, _ in
        try context.exists(Row.where(.in(\.bossID, Row.where(\.tenant > 0)))) ? 1 : 0
      },
      joining("query inside a filter") { context, boss in
        nonisolated(unsafe) let context = context
        return try context.count(
          Row.where(\.email == boss.email).filter {
            (try? context.exists(Row.where(\.bossID == $0.id))) == true
          })
      },
    ]
  }

  static var searches: [Loop] {
    func searching(_ name: String, _ search: @escaping (ModelContext, Note) throws -> [Int]) -> Loop
    {
      Loop("insert and search \(name)") { library, number in
        let note = Note(
          id: number, text: "a note on w\(number)x", place: [1, Float(number)], shelf: number)
        library.context.insert(note)
        let found = try search(library.context, note)
        precondition(found == [number])
      }
    }
    return [
      searching("for a word") { try $0.search(Note.all, text: "w\($1.id)x").map(\.id) },
      searching("for a prefix") {
        try $0.search(Note.all, text: "note w\($1.id)x", matching: .prefix).map(\.id)
      },
      searching("for a vector") {
        try $0.search(Note.where(\.shelf == $1.shelf), near: [1, 0]).map(\.id)
      },
      searching("after an edit") { context, note in
        try context.update(Note.self, id: note.id / 2) { $0.text += " y\(note.id)" }
        return try context.count(Note.all, text: "y\(note.id)") == 1 ? [note.id] : []
      },
    ]
  }
}
