import Foundation
import Larder

/// The shape of `canada.json`: 2 MB, nearly all of it pairs of `Double`s.
struct Canada: Codable, Hashable {
  struct Properties: Codable, Hashable {
    var name: String
  }

  struct Geometry: Codable, Hashable {
    var type: String
    var coordinates: [[[Double]]]
  }

  struct Feature: Codable, Hashable {
    var type: String
    var properties: Properties
    var geometry: Geometry
  }

  var type: String
  var features: [Feature]
}

extension Canada {
  /// An outline with about as many points as the file's.
  static func generated() -> Canada {
    let rings = (0..<480).map { ring in
      (0..<116).map { point in
        let angle = Double(ring * 116 + point)
        return [-95 + 40 * sin(angle), 62 + 20 * cos(angle)]
      }
    }
    let feature = Feature(
      type: "Feature", properties: Properties(name: "Canada"),
      geometry: Geometry(type: "Polygon", coordinates: rings))
    return Canada(type: "FeatureCollection", features: [feature])
  }
}

/// `Canada`, written with the macros.
@Embeddable struct DirectCanada {
  @Embeddable struct Properties {
    var name: String
  }

  @Embeddable struct Geometry {
    var type: String
    var coordinates: [[[Double]]]
  }

  @Embeddable struct Feature {
    var type: String
    var properties: Properties
    var geometry: Geometry
  }

  var type: String
  var features: [Feature]
}
