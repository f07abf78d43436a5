extension ModelContext {
  /// Takes back every unsaved change, in the same objects, and tells their observers.
  ///
  /// Inserted models leave the context, and deleted ones come back.
  public func rollback() {
    changes.undo(to: 0)
    defer { undoneLoads.reload(in: self, afterRollback: true) }
    guard !saver.isSaving else { return }
    changes.didRollBack()
    unsettled.forgetReordering()
    for table in tables { table.forgetChanges() }
  }

  /// Runs `body` and, if it throws, takes back just the changes that it made. Savepoints nest.
  ///
  /// ```swift
  /// try? context.savepoint {
  ///   film.year = 1958
  ///   try check(film)
  /// }
  /// ```
  public func savepoint<Result, Failure>(_ body: () throws(Failure) -> Result) throws(Failure)
    -> Result
  {
    let mark = changes.beginSavepoint()
    do {
      return try body()
    } catch {
      changes.undo(to: mark)
      undoneLoads.reload(in: self, afterRollback: false)
      throw error
    }
  }

}
