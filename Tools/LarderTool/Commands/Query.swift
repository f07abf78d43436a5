import LarderEngine
import LarderTransfer

extension Command {
  static var whereOption: Option {
    Option(name: "where", value: "EXPR", help: "Only documents for which EXPR holds")
  }

  static var expressionHelp: String {
    """
    EXPR joins tests with and, or, not and parentheses. A test is a field, an operator and a
    JSON value. The operators are =, !=, <, <=, >, >=, in, contains and starts with.
    Backticks quote a field: `Body Mass (g)` > 5000. = null matches a missing field too.
    """
  }

  static var query: Command {
    Command(
      name: "query", summary: "Print the documents that match, one a line",
      example:
        #"library.larder books --where 'year >= 1990 and genres contains "Drama"' --sort year:desc"#,
      operands: ["STORE", "COLLECTION"],
      options: [
        whereOption,
        Option(name: "sort", value: "FIELD[:desc][,…]", help: "The order; by key unless given"),
        Option(name: "limit", value: "N", help: "At most N documents"),
        Option(name: "count", help: "Print only how many there are"),
        Option(name: "explain", help: "Print only the index that would be used, or scan"),
        Option(name: "analyze", help: "Run the query, and print only its steps with their rows"),
      ],
      details: expressionHelp
    ) { arguments in
      if arguments.has("analyze"), let other = ["count", "explain"].first(where: arguments.has) {
        throw UsageError("--\(other) does not go with --analyze")
      }
      let limit = try arguments.count("limit")
      let sort = try arguments["sort"].map(parseSort) ?? []
      try Engine(path: arguments.store, mode: .readOnly).read { transaction in
        let collection = try transaction.collection(named: arguments.operands[1])
        let filter = try arguments.filter(for: collection)
        var query = DocumentQuery(filter?.condition ?? .all([]))
        query.sort = sort.map {
          SortField(QueryField(collection.field($0.path)), isDescending: $0.isDescending)
        }
        query.limit = limit
        for hint in try transaction.hints(
          for: (filter?.fields ?? []) + sort.map(\.path), in: collection)
        {
          Console.report("larder: \(hint)")
        }

        if arguments.has("analyze") {
          let rows = try transaction.analyze(query, in: collection).map {
            [$0.name, $0.rows?.grouped ?? ""]
          }
          return try Console.print(Table([["step", "rows"]] + rows, rightAligned: [1]).description)
        }
        if arguments.has("explain") {
          return try Console.print(transaction.explain(query, in: collection).printable)
        }
        if arguments.has("count") {
          return try Console.print(String(transaction.count(query, in: collection)))
        }
        let output = Console.output()
        try transaction.forEach(query, in: collection) { document in
          try output.writeLine(document.json)
          return true
        }
        try output.finish()
      }
    }
  }
}

private func parseSort(_ text: String) throws -> [(path: FieldPath, isDescending: Bool)] {
  try UsageError.blaming("--sort") { try FieldPath.list(text) }.map { path in
    var names = path.names
    let suffix = [":desc", ":asc"].first { names[names.count - 1].lowercased().hasSuffix($0) }
    names[names.count - 1].removeLast(suffix?.count ?? 0)
    return (FieldPath(names: names), suffix == ":desc")
  }
}

extension Arguments {
  func filter(for collection: DocumentCollection) throws -> (
    condition: Condition, fields: [FieldPath]
  )? {
    try self["where"].map { text in
      try UsageError.blaming("--where") { try ExpressionParser.parse(text, for: collection) }
    }
  }
}
