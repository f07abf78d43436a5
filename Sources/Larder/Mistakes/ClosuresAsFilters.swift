// A closure is no filter. These are declared only so that the compiler can say so.

extension Model {
  @available(
    *, unavailable,
    message:
      "'where' takes a filter, such as \\.year > 2000 or \\.isDone == true; for a closure, use all.filter { … }"
  )
  public static func `where`(_ isIncluded: (Self) throws -> Bool) -> Query<Self> { all }
}

extension Query {
  @available(
    *, unavailable,
    message:
      "'where' takes a filter, such as \\.year > 2000 or \\.isDone == true; for a closure, use filter { … }"
  )
  public func `where`(_ isIncluded: (M) throws -> Bool) -> Query { self }
}
