import BenchmarkHarness
import Foundation
import Larder
import SQLitePeer

extension Benchmark {
  /// Walks from every artist to its albums and their tracks. An operation is one model reached.
  func compareTraversal() throws {
    guard selects("traversal") else { return }
    let (music, folder) = (try Music.load(), Folder())
    let path = try folder.emptied()
    let objects = try music.storeOfObjects(at: path + "/objects")
    try compare(
      "traversal", operations: music.artists.count + music.albums.count + music.tracks.count,
      rounds: 41,
      [
        music.walkingSQLite(at: path + "/music.db"), music.walkingLinks(at: path + "/links"),
        Contender("Larder relationships") { checksum in
          try objects.read { walk(try $0.fetch(ArtistObject.self), into: &checksum) }
        },
        Contender("Larder ModelContext") { checksum in
          let context = ModelContext(objects)
          walk(try context.fetch(ArtistObject.all.prefetching(\.albums)), into: &checksum)
          withExtendedLifetime(context) {}
        },
      ])
    withExtendedLifetime(folder) {}
  }
}

private func walk(_ artists: [ArtistObject], into checksum: inout Checksum) {
  for artist in artists {
    checksum.add(key: artist.id) { Music.Artist(id: artist.id, name: artist.name) }
    for album in artist.albums {
      checksum.add(key: album.id) {
        Music.Album(id: album.id, title: album.title, artist: artist.id)
      }
      for track in album.tracks {
        checksum.add(key: track.id) {
          Music.Track(
            id: track.id, name: track.name, album: album.id, length: track.length,
            price: track.price)
        }
      }
    }
  }
}

extension Checksum {
  fileprivate mutating func add(row: some Hashable & Identifiable<Int>) {
    consume(row)
    add(key: row.id) { row }
  }
}

extension Music {
  fileprivate func storeOfObjects(at path: String) throws -> DocumentStore {
    let store = try DocumentStore(path: path, for: ArtistObject.self)
    let context = ModelContext(store)
    let albumsOf = Dictionary(grouping: albums, by: \.artist)
    let tracksOf = Dictionary(grouping: tracks, by: \.album)
    for artist in artists {
      let object = ArtistObject(artist)
      context.insert(object)
      for album in albumsOf[artist.id] ?? [] {
        let child = AlbumObject(album)
        object.albums.append(child)
        child.tracks = (tracksOf[album.id] ?? []).map(TrackObject.init)
      }
    }
    try context.save()
    return store
  }

  fileprivate func walkingLinks(at path: String) throws -> Contender {
    let store = try DocumentStore(path: path, for: Track.self, Album.self, Artist.self)
    try store.write { tx in
      for artist in artists { try tx.insert(artist) }
      for album in albums { try tx.insert(album) }
      for track in tracks { try tx.insert(track) }
    }
    return Contender("Larder links") { checksum in
      try store.read { tx in
        for artist in try tx.fetch(Artist.self) {
          checksum.add(row: artist)
          for album in try tx.fetch(Album.where(\.artist == artist.id)) {
            checksum.add(row: album)
            try tx.forEach(Track.where(\.album == album.id)) { checksum.add(row: $0) }
          }
        }
      }
    }
  }

  fileprivate func walkingSQLite(at path: String) throws -> Contender {
    let connection = try SQLiteConnection(path: path)
    try connection.transaction { try insertRows(with: connection) }
    let artist = try SQLiteStatement("SELECT * FROM artists", on: connection)
    let album = try SQLiteStatement("SELECT * FROM albums WHERE artist = ?1", on: connection)
    let track = try SQLiteStatement("SELECT * FROM tracks WHERE album = ?1", on: connection)
    // The outermost statement holds one snapshot for the others.
    return Contender(Name.typed) { checksum in
      try artist.run {
        checksum.add(row: Artist(id: artist.int(0), name: artist.string(1)))
        album.bind(1, artist.int(0))
        try album.run {
          checksum.add(row: Album(id: album.int(0), title: album.string(1), artist: album.int(2)))
          track.bind(1, album.int(0))
          try track.run {
            checksum.add(
              row: Track(
                id: track.int(0), name: track.string(1), album: track.int(2), length: track.int(3),
                price: track.double(4)))
          }
        }
      }
    }
  }

  private func insertRows(with connection: SQLiteConnection) throws {
    try connection.execute(
      """
      CREATE TABLE artists (id INTEGER PRIMARY KEY, name TEXT);
      CREATE TABLE albums (id INTEGER PRIMARY KEY, title TEXT, artist INTEGER);
      CREATE TABLE tracks (
        id INTEGER PRIMARY KEY, name TEXT, album INTEGER, length INTEGER, price REAL);
      CREATE INDEX by_artist ON albums (artist); CREATE INDEX by_album ON tracks (album);
      """)
    var row = try SQLiteStatement("INSERT INTO artists VALUES (?, ?)", on: connection)
    for artist in artists {
      row.bind(1, artist.id)
      row.bind(2, artist.name)
      try row.run()
    }
    row = try SQLiteStatement("INSERT INTO albums VALUES (?, ?, ?)", on: connection)
    for album in albums {
      row.bind(1, album.id)
      row.bind(2, album.title)
      row.bind(3, album.artist)
      try row.run()
    }
    row = try SQLiteStatement("INSERT INTO tracks VALUES (?, ?, ?, ?, ?)", on: connection)
    for track in tracks {
      row.bind(1, track.id)
      row.bind(2, track.name)
      row.bind(3, track.album)
      row.bind(4, track.length)
      row.bind(5, track.price)
      try row.run()
    }
  }
}
