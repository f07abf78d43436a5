import Foundation
import Larder

// Types with generated `Codable` and their own `CodingKeys`. Release 1.0 stored them under the names
// of their properties at every depth, while a plain type's `CodingKeys` were obeyed.
extension Release1 {
  @Embeddable struct Stop: Equatable {
    enum CodingKeys: String, CodingKey {
      case cityName = "city_name"
      case waitMinutes = "wait_minutes"
    }

    var cityName: String
    /// With its default, a read under the wrong key gives a wrong value and no error.
    var waitMinutes: Int = 0
  }

  /// A `@Model` that the store has only as a value inside other documents.
  @Model struct Driver: Equatable {
    enum CodingKeys: String, CodingKey {
      case id = "driver_id"
      case fullName = "full_name"
    }

    var id: Int
    var fullName: String
  }

  struct Leg: Codable, Equatable {
    enum CodingKeys: String, CodingKey {
      case firstStop = "first_stop"
      case stops, byName, spare, deep, driver
    }

    var firstStop: Stop
    var stops: [Stop]
    var byName: [String: Stop]
    var spare: Stop?
    var deep: [String: [Stop?]]
    var driver: Driver
  }

  /// Generated code above a plain type, which is above generated code again.
  @Embeddable struct Detour: Equatable {
    enum CodingKeys: String, CodingKey { case innerLeg = "inner_leg" }

    var innerLeg: Leg
  }

  @Model struct Route: Equatable {
    enum CodingKeys: String, CodingKey {
      case id = "route_id"
      case routeName = "route_name"
      case homeStop = "home_stop"
      case mainLeg = "main_leg"
    }

    var id: Int
    @Attribute(.indexed) var routeName: String
    var homeStop: Stop
    var mainLeg: Leg

    static let schema: Schema<Route> = [
      .index(\.homeStop.cityName, "homeStop.cityName"),
      .index(\.mainLeg.firstStop.cityName, "mainLeg.first_stop.cityName"),
    ]
  }

  @Model final class Depot {
    enum CodingKeys: String, CodingKey {
      case id = "depot_id"
      case nearStop = "near_stop"
    }

    var id: Int
    var nearStop: Stop

    init(id: Int, nearStop: Stop) {
      self.id = id
      self.nearStop = nearStop
    }
  }

  struct Atlas: Model, Equatable {
    var id: Int
    var capital: Stop
    var detours: [Detour]

    static let schema: Schema<Atlas> = [.index(\.capital.cityName, "capital.cityName")]
  }

  static func stop(_ cityName: String) -> Stop { Stop(cityName: cityName, waitMinutes: 5) }

  static let leg: Leg = Leg(
    firstStop: stop("A"), stops: [stop("B")], byName: ["c": stop("C")], spare: stop("D"),
    deep: ["e": [nil, stop("E")]], driver: Driver(id: 1, fullName: "Ann"))

  static let routes: [Route] = [
    Route(id: 1, routeName: "North", homeStop: stop("Oslo"), mainLeg: leg)
  ]

  static let atlases: [Atlas] = [
    Atlas(id: 1, capital: stop("Rome"), detours: [Detour(innerLeg: leg)])
  ]
}
