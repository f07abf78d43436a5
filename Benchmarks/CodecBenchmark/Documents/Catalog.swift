import Larder

/// The shape of `citm_catalog.json`: small objects, integers and dictionaries, deeply indented.
struct Catalog: Codable, Hashable {
  struct Event: Codable, Hashable {
    var description: String?
    var id: Int
    var logo: String?
    var name: String
    var subTopicIds: [Int]
    var subjectCode: String?
    var subtitle: String?
    var topicIds: [Int]
  }

  struct Price: Codable, Hashable {
    var amount: Int
    var audienceSubCategoryId: Int
    var seatCategoryId: Int
  }

  struct Area: Codable, Hashable {
    var areaId: Int
    var blockIds: [Int]
  }

  struct SeatCategory: Codable, Hashable {
    var areas: [Area]
    var seatCategoryId: Int
  }

  struct Performance: Codable, Hashable {
    var eventId: Int
    var id: Int
    var logo: String?
    var name: String?
    var prices: [Price]
    var seatCategories: [SeatCategory]
    var seatMapImage: String?
    var start: Int
    var venueCode: String
  }

  var areaNames: [String: String]
  var audienceSubCategoryNames: [String: String]
  var blockNames: [String: String]
  var events: [String: Event]
  var performances: [Performance]
  var seatCategoryNames: [String: String]
  var subTopicNames: [String: String]
  var subjectNames: [String: String]
  var topicNames: [String: String]
  var topicSubTopics: [String: [Int]]
  var venueNames: [String: String]
}

extension Catalog {
  /// A catalog with about as many of each thing as the file's.
  static func generated() -> Catalog {
    func table<Value>(_ count: Int, _ make: (Int) -> Value) -> [String: Value] {
      Dictionary(
        uniqueKeysWithValues: (138_586_000..<138_586_000 + count).map { ("\($0)", make($0)) })
    }
    func names(_ count: Int) -> [String: String] { table(count) { "Catégorie \($0 % 100)" } }
    let logo = "/images/UE0AAAAACEKo6QAAAAZDSVRN"
    let events = table(184) { id in
      Event(
        id: id, logo: id % 2 == 0 ? logo : nil, name: "Orchestre \(id)",
        subTopicIds: [337_184_269, 337_184_283, id], topicIds: [324_846_099, 107_888_604, id])
    }
    let areas = (0..<9).map { Area(areaId: 205_705_990 + $0, blockIds: []) }
    let seats = 338_937_290..<338_937_294
    let performances = (0..<243).map { number in
      Performance(
        eventId: 138_586_000 + number % 184, id: 339_887_544 + number,
        logo: number % 2 == 0 ? logo : nil,
        prices: seats.map {
          Price(amount: 90_250 + number, audienceSubCategoryId: 337_100_890, seatCategoryId: $0)
        },
        seatCategories: seats.map { SeatCategory(areas: areas, seatCategoryId: $0) },
        start: 1_372_701_600_000 + number, venueCode: "PLEYEL_PLEYEL")
    }
    return Catalog(
      areaNames: names(17), audienceSubCategoryNames: names(1), blockNames: [:], events: events,
      performances: performances, seatCategoryNames: names(64), subTopicNames: names(19),
      subjectNames: [:], topicNames: names(4), topicSubTopics: table(4) { Array($0..<$0 + 5) },
      venueNames: names(1))
  }
}

/// `Catalog`, written with the macros.
@Embeddable struct DirectCatalog {
  @Embeddable struct Event {
    var description: String?
    var id: Int
    var logo: String?
    var name: String
    var subTopicIds: [Int]
    var subjectCode: String?
    var subtitle: String?
    var topicIds: [Int]
  }

  @Embeddable struct Price {
    var amount: Int
    var audienceSubCategoryId: Int
    var seatCategoryId: Int
  }

  @Embeddable struct Area {
    var areaId: Int
    var blockIds: [Int]
  }

  @Embeddable struct SeatCategory {
    var areas: [Area]
    var seatCategoryId: Int
  }

  @Embeddable struct Performance {
    var eventId: Int
    var id: Int
    var logo: String?
    var name: String?
    var prices: [Price]
    var seatCategories: [SeatCategory]
    var seatMapImage: String?
    var start: Int
    var venueCode: String
  }

  var areaNames: [String: String]
  var audienceSubCategoryNames: [String: String]
  var blockNames: [String: String]
  var events: [String: Event]
  var performances: [Performance]
  var seatCategoryNames: [String: String]
  var subTopicNames: [String: String]
  var subjectNames: [String: String]
  var topicNames: [String: String]
  var topicSubTopics: [String: [Int]]
  var venueNames: [String: String]
}
