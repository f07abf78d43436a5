import BenchmarkHarness
import Foundation
import Larder

/// Artists, their albums and those albums' tracks: Chinook's, or generated ones as many.
struct Music: Decodable {
  @Model struct Artist: Hashable {
    @Attribute(.key("ArtistId")) let id: Int
    @Attribute(.key("Name")) var name: String
  }

  @Model struct Album: Hashable {
    @Attribute(.key("AlbumId")) let id: Int
    @Attribute(.key("Title")) var title: String
    @Attribute(.key("ArtistId"), .link(to: Artist.self)) var artist: Int
  }

  @Model struct Track: Hashable {
    @Attribute(.key("TrackId")) let id: Int
    @Attribute(.key("Name")) var name: String
    @Attribute(.key("AlbumId"), .link(to: Album.self)) var album: Int
    @Attribute(.key("Milliseconds")) var length: Int
    @Attribute(.key("UnitPrice")) var price: Double
  }

  private enum CodingKeys: String, CodingKey {
    case artists = "Artist"
    case albums = "Album"
    case tracks = "Track"
  }

  let artists: [Artist]
  let albums: [Album]
  let tracks: [Track]

  static func load() throws -> Music {
    if let file = SampleData.contents("chinook.json") {
      return try JSONDecoder().decode(Music.self, from: file)
    }
    return Music(
      artists: (1...275).map { Artist(id: $0, name: "The Artist \($0)") },
      albums: (1...347).map { Album(id: $0, title: "Greatest Hits \($0)", artist: 1 + $0 % 204) },
      tracks: (1...3503).map {
        Track(
          id: $0, name: "Song number \($0)", album: 1 + $0 * 346 / 3503, length: 200_000 + $0,
          price: 0.99)
      })
  }
}

// The same three as classes with relationships.

@Model final class ArtistObject {
  let id: Int
  var name: String
  @Relationship(inverse: \AlbumObject.artist) var albums: [AlbumObject] = []

  init(_ artist: Music.Artist) {
    id = artist.id
    name = artist.name
  }
}

@Model final class AlbumObject {
  let id: Int
  var title: String
  var artist: ArtistObject?
  @Relationship(inverse: \TrackObject.album) var tracks: [TrackObject] = []

  init(_ album: Music.Album) {
    id = album.id
    title = album.title
  }
}

@Model final class TrackObject {
  let id: Int
  var name: String
  var album: AlbumObject?
  var length: Int
  var price: Double

  init(_ track: Music.Track) {
    id = track.id
    name = track.name
    length = track.length
    price = track.price
  }
}
