import Foundation
import Larder

/// People, films and ratings, as one kind of model.
protocol Catalogue {
  associatedtype Person: Model where Person.ID == Int
  associatedtype Film: Model where Film.ID == Int
  associatedtype Rating: Model where Rating.ID == Int

  /// Whether the store knows of the links, and so empties them when their target goes.
  static var hasLinks: Bool { get }
  static var fields: CatalogueFields<Self> { get }
  static var steps: CatalogueSteps<Self> { get }

  static func person(id: Int) -> Person
  static func film(id: Int) -> Film
  static func rating(id: Int) -> Rating
  static func relate(_ film: inout Film, director: Person?, cast: [Person])
  static func relate(_ rating: inout Rating, film: Film?)
}

/// A key path that is formed in generic code does not equal a model's own, so each catalogue lists them.
struct CatalogueFields<C: Catalogue> {
  let personID: KeyPath<C.Person, Int>
  let name: WritableKeyPath<C.Person, String>
  let age: WritableKeyPath<C.Person, Int?>
  let filmID: KeyPath<C.Film, Int>
  let title: WritableKeyPath<C.Film, String>
  let year: WritableKeyPath<C.Film, Int>
  let genres: WritableKeyPath<C.Film, [String]>
  let price: WritableKeyPath<C.Film, Decimal>
  let director: PartialKeyPath<C.Film>
  let cast: PartialKeyPath<C.Film>
  let ratingID: KeyPath<C.Rating, Int>
  let user: WritableKeyPath<C.Rating, Int>
  let slot: WritableKeyPath<C.Rating, Int>
  let stars: WritableKeyPath<C.Rating, Int>
  let note: WritableKeyPath<C.Rating, String?>
  let film: PartialKeyPath<C.Rating>
}

struct CatalogueSteps<C: Catalogue> {
  /// Key paths that only classes have.
  struct Paths {
    let filmID: KeyPath<C.Rating, Int?>
    let filmYear: KeyPath<C.Rating, Int?>
    let filmDirectorName: KeyPath<C.Rating, String?>
    let directorAge: KeyPath<C.Film, Int?>
    let ratingCount: KeyPath<C.Film, Int>
    let hasNoFilms: KeyPath<C.Person, Bool>
  }

  let film: CatalogueStep<C.Rating, C.Film>
  let ratings: CatalogueStep<C.Film, C.Rating>
  let director: CatalogueStep<C.Film, C.Person>
  let directed: CatalogueStep<C.Person, C.Film>
  let cast: CatalogueStep<C.Film, C.Person>
  let films: CatalogueStep<C.Person, C.Film>
  var paths: Paths?
}

/// The ways to ask about the models at the other end of a link or a relationship.
struct CatalogueStep<From: Model, To: Model> {
  let some: (Filter<To>) -> Filter<From>
  var every: ((Filter<To>) -> Filter<From>)?
  var among: ((Query<To>) -> Filter<From>)?

  static func subquery(_ among: @escaping (Query<To>) -> Filter<From>) -> Self {
    Self(some: { among(To.where($0)) }, among: among)
  }
}

extension CatalogueStep where To: ClassModel {
  static func toOne(_ keyPath: KeyPath<From, To?>) -> Self { Self(some: { .related(keyPath, $0) }) }

  static func toMany(_ keyPath: KeyPath<From, [To]>) -> Self {
    Self(some: { .any(keyPath, $0) }, every: { .all(keyPath, $0) })
  }
}

/// What a write transaction and a context can both do.
protocol CatalogueWriter: ModelReader, ~Copyable {
  func insert<M: Model>(_ model: M) throws
  func delete<M: Model>(_ type: M.Type, id: M.ID) throws -> Bool
  func update<M>(_ query: Query<M>, _ changes: [FieldUpdate<M>]) throws -> Int
  func update<M: Model>(_ type: M.Type, id: M.ID, _ change: (inout M) throws -> Void) throws -> M
  func upsert<M: Model>(_ model: M, on keyPaths: PartialKeyPath<M>...) throws -> M
}

extension ModelContext: CatalogueWriter {}
extension StoreTransaction: CatalogueWriter where Access == TransactionAccess.ReadWrite {}
