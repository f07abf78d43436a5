extension Engine {
  /// What is wrong with LMDB's own pages, which are read in a way that cannot crash.
  package func pageProblems() throws -> [String] {
    guard let storage = try storage as? LMDBStorage else { return [] }
    return try translating(at: path) { try storage.environment.pageProblems() }
  }

  /// Looks at the documents only if the pages that lead to them are sound.
  package func verify() throws -> Verification {
    let problems = try pageProblems()
    return try problems.isEmpty ? read(Verification.init) : Verification(pageProblems: problems)
  }
}
