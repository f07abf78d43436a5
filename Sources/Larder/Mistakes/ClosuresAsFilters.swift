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

extension Filter {
  @available(
    *, unavailable,
    message: "'any' takes a filter, as in .any(\\.films, \\.year > 2000), and not a closure"
  )
  public static func any<Member>(_: KeyPath<M, [Member]>, _: (Member) throws -> Bool) -> Filter {
    fatalError()
  }

  @available(
    *, unavailable,
    message: "'all' takes a filter, as in .all(\\.films, \\.year > 2000), and not a closure"
  )
  public static func all<Member>(_: KeyPath<M, [Member]>, _: (Member) throws -> Bool) -> Filter {
    fatalError()
  }

  @available(
    *, unavailable,
    message: "'related' takes a filter, as in .related(\\.film, \\.year > 2000), and not a closure"
  )
  public static func related<Target>(_: KeyPath<M, Target?>, _: (Target) throws -> Bool) -> Filter {
    fatalError()
  }
}
