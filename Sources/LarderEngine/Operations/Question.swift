import LarderJSON

/// What an operator asks of one collection: documents, some of their fields, or groups.
///
/// Fields are given as they were written, which is also what the answer calls them.
package struct Question {
  package var filter: FilterExpression?
  package var selected: [String] = []
  package var groupKeys: [String] = []
  package var summaries: [(function: SummaryFunction, field: String)] = []
  /// Fields; for groups, the names of their members.
  package var sort: [(name: String, isDescending: Bool)] = []
  package var limit: Int?

  package init() {}

  package var makesGroups: Bool { !groupKeys.isEmpty || !summaries.isEmpty }
}

/// A question that has been given its meaning in one snapshot.
package struct Answer {
  private enum Form {
    case documents
    case rows([any QueryColumn])
    case groups(Grouping)
  }

  /// The members of each result; nil for whole documents.
  package let names: [String]?
  private let form: Form
  private var query: DocumentQuery
  private let translator: ExpressionTranslator

  package init(
    to question: Question, in collection: DocumentCollection, _ transaction: DocumentTransaction
  ) throws {
    let translator = ExpressionTranslator(for: collection, in: transaction)
    self.translator = translator
    query = DocumentQuery(try question.filter.map(translator.condition) ?? .all([]))
    if question.makesGroups {
      let summaryNames = question.summaries.map { "\($0.function)(\($0.field))" }
      let names = question.groupKeys + ["count"] + summaryNames
      var grouping = Grouping()
      grouping.keys = try question.groupKeys.map { try translator.column($0, spreading: true) }
      grouping.summaries = try question.summaries.map {
        try translator.summary($0.function, of: $0.field)
      }
      grouping.order = try question.sort.map {
        (try Self.member($0.name, among: names), $0.isDescending)
      }
      grouping.limit = question.limit
      (self.names, form) = (names, .groups(grouping))
    } else {
      query.sort = try question.sort.map {
        try translator.sortField($0.name, isDescending: $0.isDescending)
      }
      query.limit = question.limit
      names = question.selected.isEmpty ? nil : question.selected
      form = try names.map { .rows(try $0.map { try translator.column($0) }) } ?? .documents
    }
    var seen: Set<String> = []
    if let repeated = names?.first(where: { !seen.insert($0).inserted }) {
      throw StoreError(
        .invalidQuery, "each result would have two members named \(repeated.quoted)",
        advice: "Name each field once. A field that is called count can be written as `count`.")
    }
  }

  private var transaction: DocumentTransaction { translator.transaction }
  private var collection: DocumentCollection { translator.collection }

  /// A message for each field that no document has, and each that is compared with another type.
  package func warnings() throws -> [String] {
    try translator.unknownFields() + translator.typeMismatches()
  }

  /// Visits each result as a JSON object.
  package func forEachResult(_ body: (ByteView) throws -> Void) throws {
    let labels = (names ?? []).map { RawJSON(string: $0).bytes + [.colon] }
    var object = ByteBuffer()
    func give(_ member: (Int) throws -> ByteView) throws {
      object.truncate()
      for position in labels.indices {
        object.append(position == 0 ? .openBrace : .comma)
        object.append(labels[position])
        object.append(try member(position))
      }
      object.append(.closeBrace)
      try body(object.view)
    }
    switch form {
    case .documents:
      try transaction.forEach(query, in: collection) { document in
        try body(document.json)
        return true
      }
    case .rows(let columns):
      try transaction.forEachRow(of: query, in: collection, for: columns) { row in
        try give { try columns[$0].json(of: row) }
        return true
      }
    case .groups(let grouping):
      let groups = try transaction.groups(grouping, of: query, in: collection).table
      for group in try groups.ordered() { try give { try groups.json(ofMember: $0, of: group) } }
    }
  }

  /// How many results there are.
  package func count() throws -> Int {
    guard case .groups(let grouping) = form else {
      return try transaction.count(query, in: collection)
    }
    return try min(
      transaction.groups(grouping, of: query, in: collection).table.count, grouping.limit ?? .max)
  }

  package func explain() throws -> String {
    guard case .groups(let grouping) = form else {
      return try transaction.explain(query, in: collection)
    }
    return try transaction.explain(grouping, of: query, in: collection)
  }

  package func analyze() throws -> [QueryStep] {
    guard case .groups(let grouping) = form else {
      return try transaction.analyze(query, in: collection)
    }
    return try transaction.groups(grouping, of: query, in: collection).steps
  }

  private static func member(_ name: String, among names: [String]) throws -> Int {
    guard let position = names.firstIndex(of: name) else {
      throw StoreError(
        .invalidQuery,
        "groups cannot be sorted by \(name.quoted), only by \(names.map(\.quoted).joined(separator: ", "))"
      )
    }
    return position
  }
}

// A field as a question writes it: a path, or a summary over a link, such as `count(Album(ArtistId)->AlbumId)`.
extension ExpressionTranslator {
  fileprivate func column(_ text: String, spreading: Bool = false) throws -> any QueryColumn {
    guard let (function, field) = Self.summaryParts(of: text) else {
      return try column(path(text), spreading: spreading)
    }
    return SummaryColumn(try summary(function, of: field))
  }

  fileprivate func summary(_ function: SummaryFunction, of text: String) throws -> Summary {
    let column = try column(text, spreading: true)
    let isDecimal =
      uses.last.map { $0.collection.field($0.path).encoding.kind == .decimal } ?? false
    return Summary(function, of: column, label: text.quoted, isDecimal: isDecimal)
  }

  fileprivate func sortField(_ text: String, isDescending: Bool) throws -> SortField {
    if Self.summaryParts(of: text) == nil, case let path = try path(text), path.steps.isEmpty {
      return SortField(QueryField(field(path.field, of: collection)), isDescending: isDescending)
    }
    return SortField(try column(text), of: collection, in: transaction, isDescending: isDescending)
  }

  /// A name may have `->` in it, and then means itself if a document has it.
  private func path(_ text: String) throws -> LinkedPath {
    let linked = Result { try LinkedPath(parsing: text) }
    let first = try? linked.get().steps.first
    guard text.splitUnquoted(at: "->").count > 1, first?.holder == nil,
      !collection.links.contains(where: { $0.rule.field == first?.field }),
      let own = try? FieldPath(parsing: text),
      try transaction.hints(for: [own], in: collection).isEmpty
    else { return try linked.get() }
    return LinkedPath(own)
  }

  private static func summaryParts(of text: String) -> (SummaryFunction, String)? {
    guard text.hasSuffix(")"), text.splitUnquoted(at: "->").count > 1,
      let function = SummaryFunction.allCases.first(where: { text.hasPrefix("\($0)(") })
    else { return nil }
    return (function, String(text.dropFirst(function.rawValue.count + 1).dropLast()))
  }
}
