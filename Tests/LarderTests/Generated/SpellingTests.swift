import Foundation
import Larder
import TestSupport
import Testing

/// Ordinary Swift that the macros have to follow.
@Suite struct SpellingTests {
  @Model final class Odd {
    var id: Int = 1
    @Attribute(.indexed) var `content-type`: String = "" { didSet { `was set` = true } }
    @Transient var `was set`: Bool = false
    @Attribute(.key("#text"), .indexed) var text: String = ""
    @Attribute(.key("a\"b\\c\n"), .indexed) var escaped: String = ""
    var mode: Mode = .`read only`
  }

  @Embeddable enum Mode {
    case `read only`
    #if os(Linux) || os(macOS)
      #if swift(>=6)
        case native
      #endif
    #else
      case foreign
    #endif
  }

  typealias Sheets = [Sheet]
  typealias MaybeFolder = Folder?

  @Model final class Folder {
    var id: Int = 1
    @Relationship(deleteRule: .cascade, inverse: \Sheet.folder) var sheets: Sheets = []
    var pinned: [Pin]?
  }

  @Model final class Sheet {
    @Relationship var folder: MaybeFolder = nil
  }

  @Model final class Pin { var id: Int = 1 }

  @Test func rawIdentifiersAndOddKeysAreStoredAndIndexed() throws {
    try TestStore.with(Odd.self) { store, test in
      let odd = Odd()
      (odd.`content-type`, odd.text, odd.escaped, odd.mode) = ("a", "b", "c", .native)
      #expect(odd.`was set`)
      try store.insert(odd)
      let documents = try test.documents(in: "Odd")
      #expect(
        documents == [
          ##"{"id":1,"content-type":"a","#text":"b","a\"b\\c\u000a":"c","mode":"native"}"##
        ])
      for filter: Filter<Odd> in [\.`content-type` == "a", \.text == "b", \.escaped == "c"] {
        #expect(try store.fetch(Odd.where(filter)).map(\.escaped) == ["c"])
      }
    }
  }

  @Test func aRelationshipMayBeAnAliasOrAnOptionalArray() throws {
    try TestStore.with(Folder.self) { store, _ in
      let pin = Pin()
      try store.perform { context in
        let folder = Folder()
        context.insert(folder)
        folder.sheets.append(Sheet())
        folder.pinned?.append(pin)
      }
      #expect(try store.get(Folder.self, 1)?.sheets.first?.folder?.pinned?.map(\.id) == [1])
      #expect(try store.ids(Folder.where(.contains(\.pinned, pin))) == [1])
      try store.perform { try $0.get(Folder.self, id: 1)?.pinned = nil }
      #expect(try store.get(Folder.self, 1)?.pinned == [])
      #expect(try store.ids(Folder.where(.isNil(\.pinned))) == [])
    }
  }
}
