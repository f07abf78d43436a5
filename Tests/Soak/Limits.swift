import Foundation
import Larder
import TestSupport

@Model private final class Parent {
  var id: Int = 1
  @Relationship(deleteRule: .cascade, inverse: \Kid.parent) var kids: [Kid] = []
  @Relationship(.oneWay) var favourites: [Kid] = []
  init() {}
}

@Model private final class Kid {
  var parent: Parent?
  init() {}
}

@Model private final class ChainLink {
  var id: Int
  @Relationship(.oneWay, deleteRule: .cascade) var next: ChainLink?
  init(id: Int) { self.id = id }
}

@Model private struct Wide {
  var id: Int
  @Attribute(.indexed) var last = 0
  var inner: [String: Int] = [:]
}

/// Inputs that are large in one dimension. Each checks its own result.
private let shapes: [(name: String, run: @Sendable (Int) throws -> Void)] = [
  (
    "keys in an object",
    { size in
      let (store, directory) = try (DocumentStore.temporary(for: Wide.self), TemporaryDirectory())
      let members = (0..<size).map { #""k\#($0)":\#($0)"# }.joined(separator: ",")
      try store.load(
        from: URL(
          filePath: directory.write(
            #"{"id":1,\#(members),"inner":{\#(members)},"last":7}"#, to: "Wide.json")))
      try store.write { tx in
        for var wide in try tx.fetch(Wide.where(\.last == 7)) {
          wide.last = wide.inner.count
          try tx.update(wide)
        }
      }
      let migration = Migration("m") { try $0.renameField("k0", to: "first", in: "Wide") }
      let count = try DocumentStore(path: store.path, for: Wide.self, migrations: [migration]).read
      { try $0.count(Wide.where(\.last == size)) }
      try require(count == 1, "the wide object changed")
    }
  ),
  (
    "members of a relationship",
    { size in
      let store = try DocumentStore.temporary(for: Parent.self)
      try store.perform { context in
        let parent = Parent()
        context.insert(parent)
        parent.kids = (0..<size).map { _ in Kid() }
        parent.favourites = parent.kids
      }
      try store.perform { context in
        guard let parent = try context.get(Parent.self, id: 1) else { return }
        try require(
          parent.kids == parent.favourites && parent.kids.count == size, "the members changed")
        context.delete(parent)
      }
      try require(store.read { try $0.count(Kid.self) } == 0, "members are left")
    }
  ),
  (
    "levels of a cascade",
    { size in
      let store = try DocumentStore.temporary(for: ChainLink.self)
      for inContext in [false, true] {
        try store.perform { context in
          let links = (0..<size).map(ChainLink.init)
          for (link, next) in zip(links, links.dropFirst()) { link.next = next }
          context.insert(links[0])
        }
        try require(store.read { try $0.count(ChainLink.self) } == size, "links are missing")
        if inContext {
          try store.perform { context in
            try context.get(ChainLink.self, id: 0).map { context.delete($0) }
          }
        } else {
          try store.write { try $0.delete(ChainLink.self, id: 0) }
        }
        try require(store.read { try $0.count(ChainLink.self) } == 0, "links are left")
      }
    }
  ),
]

/// Inputs past a stated limit, each with the arguments that the tool must refuse.
private func excesses(in directory: TemporaryDirectory) throws -> [(
  name: String, message: String, arguments: [String]
)] {
  try directory.write(#"{"id":1}"#, to: "t.json")
  try Subprocess.larder("load", "store", "t.json", in: directory)
  try directory.write(#"{"id":1,"a":"# + String(repeating: "[", count: 20_000_000), to: "deep.json")
  try directory.write(
    Array(#"{"id":1,"a":""#.utf8) + repeatElement(120, count: 600 << 20), to: "large.json")
  return [
    ("nesting", "512 levels", ["load", "store", "deep.json"]),
    ("document size", "256 MiB", ["load", "store", "large.json"]),
    (
      "name length", "255 bytes",
      ["load", "store", "t.json", "--collection", String(repeating: "n", count: 100_000)]
    ),
    (
      "query depth", "64 levels",
      ["query", "store", "t", "--where", String(repeating: "(", count: 100_000)]
    ),
    (
      "query length", "1000 tests",
      ["query", "store", "t", "--where", (0..<8000).map { "id!=\($0)" }.joined(separator: " and ")]
    ),
  ]
}

/// Runs each shape on a small stack. At 100,000 and over, it also measures how time and memory grow,
/// and how quickly a limit is refused.
func soakLimits(size: Int) throws {
  guard size >= 100_000 else {
    for position in shapes.indices { try runShape(position, size: size) }
    return say("limits: every shape works at size \(size)")
  }
  let directory = try TemporaryDirectory()
  func measure(_ command: [String]) throws -> (result: Subprocess, seconds: Double, megabytes: Int)
  {
    let result = try Subprocess(["time", "-o", "usage", "-f", "%U %S %M"] + command, in: directory)
    let numbers = try String(contentsOfFile: directory.path("usage"), encoding: .utf8).split(
      whereSeparator: \.isWhitespace
    ).suffix(3).compactMap { Double($0) }
    return (
      result, ((numbers[0] + numbers[1]) * 100).rounded() / 100, Int(numbers[2]) / 1000
    )
  }
  for (position, shape) in shapes.enumerated() {
    let runs = try [size, 4 * size].map {
      try measure([Subprocess.builtFile("soak"), "shape", "\(position)", "\($0)"])
    }
    say(
      "limits: \(size) and \(4 * size) \(shape.name) take \(runs.map { "\($0.seconds) s and \($0.megabytes) MB" }.joined(separator: ", then "))"
    )
    // Four times the input would take sixteen times as long if the cost were quadratic.
    try require(
      runs.allSatisfy { $0.result.status == 0 } && runs[1].seconds < 8 * runs[0].seconds
        && runs[1].megabytes < 6 * runs[0].megabytes, "\(shape.name) do not scale")
  }
  for (name, message, arguments) in try excesses(in: directory) {
    let run = try measure([Subprocess.toolPath] + arguments)
    say("limits: too great a \(name) is refused in \(run.seconds) s and \(run.megabytes) MB")
    try require(
      run.result.status != 0 && run.result.errors.contains(message),
      "\(name) is not refused for what it is")
    // A stream cannot know that a document is too large until it has read that much of it.
    try require(
      run.seconds < 1 && run.megabytes < (name == "document size" ? 340 : 40),
      "\(name) is not refused cheaply")
  }
}

func runShape(_ position: Int, size: Int) throws {
  try onStack { try shapes[position].run(size) }
}
