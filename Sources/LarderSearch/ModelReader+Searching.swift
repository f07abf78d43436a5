extension ModelReader where Self: ~Copyable {
  /// The models that best match what a person has typed, best first.
  ///
  /// ```swift
  /// let hits = try tx.search(Film.where(\.year > 1990), text: "star wa", matching: .prefix)
  /// ```
  ///
  /// Case and accents are ignored, and `"a phrase"`, `-word` and `or` work. Text with no word to look for has no hits.
  ///
  /// - Parameters:
  ///   - query: The models to search among. It may filter and prefetch, but not sort.
  ///   - text: Any text of up to 1,000 words and 64 KiB. More throws `limitExceeded`.
  ///   - matching: Which of the words a model must have.
  ///   - limit: The most hits. Give it here or to the query; with neither, it is 20.
  ///   - offset: How many of the best to pass over. Give it here or to the query.
  ///   - highlighting: Whether each hit has its ``Hit/matches``, which takes reading its text again.
  /// - Throws: `invalidQuery` if the model has nothing searchable, the query has a sort, or a limit or an offset is
  ///   given twice.
  public func search<M>(
    _ query: Query<M>, text: String, matching: TextMatching = .all, limit: Int? = nil,
    offset: Int? = nil, highlighting: Bool = false
  ) throws -> [Hit<M>] {
    try withSearch(of: query, plan: "text search") { search, source in
      try search.rank(by: text, matching: matching, in: source.textIndex())
      return try source.hits(of: search, limit: limit, offset: offset, highlighting: highlighting)
    }
  }

  /// How many models a search by this text finds in all, for a page that says "1 to 20 of 312".
  ///
  /// ```swift
  /// let total = try tx.count(Film.where(\.year > 1990), text: "star wa", matching: .prefix)
  /// ```
  ///
  /// It makes no model, but ranks every match. To stop at "over 1,000", give the query a limit.
  ///
  /// - Throws: `invalidQuery` if the model has nothing searchable.
  public func count<M>(_ query: Query<M>, text: String, matching: TextMatching = .all) throws -> Int
  {
    try withSearch(of: query, plan: "count of a text search") { search, source in
      try search.rank(by: text, matching: matching, in: source.textIndex())
      return try search.hitCount(of: source.query)
    }
  }

  /// The models whose vectors are nearest to this one, nearest first.
  ///
  /// ```swift
  /// let hits = try tx.search(Film.all, near: vector, limit: 10)
  /// ```
  ///
  /// It reads every vector, unless an index narrows the query's filter to a few models.
  ///
  /// - Parameters:
  ///   - query: The models to search among. It may filter and prefetch, but not sort.
  ///   - vector: It must have the index's length and only finite numbers, or this throws `invalidVector`.
  ///   - property: Which vector to compare, for a model that has several.
  ///   - accuracy: Whether it may miss one of the nearest, to be quicker.
  ///   - limit: The most hits. Give it here or to the query; with neither, it is 20.
  ///   - offset: How many of the best to pass over. Give it here or to the query.
  /// - Throws: `invalidQuery` if the model has no such vector, or several and no `property`; and as a search by text
  ///   does.
  public func search<M>(
    _ query: Query<M>, near vector: [Float], in property: PartialKeyPath<M>? = nil,
    accuracy: VectorAccuracy = .exact, limit: Int? = nil, offset: Int? = nil
  ) throws -> [Hit<M>] {
    try withSearch(of: query, plan: "vector search") { search, source in
      try search.rank(near: vector, accuracy: accuracy, in: source.vectorIndex(on: property))
      return try source.hits(of: search, limit: limit, offset: offset, highlighting: false)
    }
  }

  /// The models that rank best by text and by vector together, by reciprocal rank fusion.
  ///
  /// ```swift
  /// let hits = try tx.search(Film.all, text: "lost in space", matching: .any, near: vector)
  /// ```
  ///
  /// A model that is near enough is a hit although it lacks the words, but never if it has an excluded one.
  /// The arguments are those of a search by text and of a search by vector.
  public func search<M>(
    _ query: Query<M>, text: String, matching: TextMatching = .all, near vector: [Float],
    in property: PartialKeyPath<M>? = nil, accuracy: VectorAccuracy = .exact, limit: Int? = nil,
    offset: Int? = nil, highlighting: Bool = false
  ) throws -> [Hit<M>] {
    try withSearch(of: query, plan: "text and vector search") { search, source in
      try search.rank(by: text, matching: matching, in: source.textIndex())
      try search.rank(near: vector, accuracy: accuracy, in: source.vectorIndex(on: property))
      return try source.hits(of: search, limit: limit, offset: offset, highlighting: highlighting)
    }
  }

  private func withSearch<M, Result>(
    of query: Query<M>, plan: String, _ body: (inout Search, RankingSource<M>) throws -> Result
  ) throws -> Result {
    try rank(query, plan: plan) { source in
      var search = Search(of: source.collection, in: source.transaction)
      return try body(&search, source)
    }
  }
}
