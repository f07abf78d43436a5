import Foundation
import TestSupport
import Testing

@Suite struct MacroTests {
  /// Each line, and a part of the one error that it must get.
  private let lines: [(source: String, error: String?)] = [
    ("@Model class Base { var name = \"\" }", nil),
    ("@Model class Child: Base { var age = 0 }", "subclass of another model"),
    ("@Model final class Pair { var left = 1, right = 2 }", "declaration of its own"),
    ("@Model final class Marked { @Relationship var base: Base }", "must be optional"),
    ("@Model final class Unmarked {", nil),
    ("  var base: Base", "must be optional"),
    ("  let many: [Base]", "must be a 'var'"),
    ("  var set: Set<Base>", "plain array"),
    ("  var lock: NSLock", "not Codable"),
    ("  weak var parent: Base?", "cannot be weak"),
    ("  @Transient var scratch: Int", "needs an initial value"),
    ("  let stamp = Date()", "cannot be read back"),
    ("  @Attribute(.key(\"id\")) var other: Int", "two properties have the key"),
    ("  @Attribute(.key(\"\")) var empty: Int", "string literal"),
    ("}", nil),
    ("@Model struct Holder { var base: Base? }", "only a class"),
    ("@Model struct Related { @Relationship var ids: [Int] }", "only a @Model class"),
    ("@MainActor @Model final class Isolated { var x = 0 }", "actor"),
    ("enum Outer { @Model private struct Inner { var x = 0 } }", "fileprivate"),
    ("@Model struct Wide { var id: Int64 }", "UUID, Int or String"),
    ("@Model enum Choice { case one }", "struct or a class"),
    ("@Model struct Box<Value: Codable> { var value: Value }", "generic"),
    ("@Embeddable(fallback: \"two\") enum Mode { case one }", "fallback"),
    ("@Embeddable enum Shape { case circle(Double) }", "associated values"),
    ("@Embeddable struct Part { @Attribute(.indexed) var x: Int }", "cannot declare indexes"),
    ("struct Plain { @Attribute(.unique) var x = 0 }", "belongs on a stored property"),
    (
      "@Model final class Names { var state = 0; var keys = 0; var shape = 0; var reader = 0; var text: String! }",
      nil
    ),
    ("@Embeddable enum Level: Int { case low }", "stored by name"),
    ("@Embeddable final class Note {}", "struct or an enum"),
    ("@Model actor Desk {}", "struct or a class"),
    ("@Model private struct Hidden { private var secret = 1; var `in`, `default`: Int }", nil),
  ]

  @Test func whatCannotBeSupportedIsOneErrorAtItsOwnLine() throws {
    let compilation = try Compilation(lines.map(\.source).joined(separator: "\n"))
    let expected = lines.enumerated().compactMap { number, line in
      line.error.map { (place: "input.swift:\(number + 1)", part: $0) }
    }
    #expect(
      compilation.diagnostics.map(\.place).sorted() == expected.map(\.place).sorted(),
      "\(compilation.text)")
    for (place, part) in expected {
      #expect(
        compilation.diagnostics.contains { $0.place == place && $0.message.contains(part) },
        "\(place): \(part)")
    }
  }

  @Test func whatIsIgnoredGetsAWarningAtItsOwnLineAndStillCompiles() throws {
    let lines: [(source: String, warning: String?)] = [
      ("@Model final class A {\n#if swift(>=6)\n#if swift(>=5)", nil),
      ("@Transient", "@Transient inside #if"),
      ("#endif\n#else", nil),
      ("@Attribute(.unique)", "@Attribute inside #if"),
      ("#endif\nvar secret = 0\n#if swift(>=6)\n@Transient var fine = 0\n#if swift(>=6)", nil),
      ("var extra = 0", "inside #if is not stored"),
      ("#endif\n#endif\n@Transient lazy var cached = 0", nil),
      ("lazy var total = 0", "lazy"),
      ("@Transient @Attribute(.unique) var both = 0", "ignored on a @Transient"),
      (#"@Attribute(.key("a"), .key("b")) var twice = 0"#, "another follows"),
      ("@Attribute(.default(2)) let fixed = 1", "default is ignored"),
      ("@Relationship var count: Int = 0", "needs an optional @Model class"),
      ("@Relationship @Relationship(deleteRule: .cascade) var next: A?", "second @Relationship"),
      ("}\n@Embeddable struct B { var name = 0", nil),
      ("enum CodingKeys: CodingKey { case nmae } }", "no stored property"),
    ]
    let compilation = try Compilation(lines.map(\.source).joined(separator: "\n"))
    var number = 0
    let expected = lines.compactMap { line in
      number += line.source.split(separator: "\n").count
      return line.warning.map { (place: "input.swift:\(number)", part: $0) }
    }
    #expect(!compilation.text.contains("error:"), "\(compilation.text)")
    #expect(
      compilation.diagnostics.map(\.place).sorted() == expected.map(\.place).sorted(),
      "\(compilation.text)")
    for (place, part) in expected {
      #expect(
        compilation.diagnostics.contains { $0.place == place && $0.message.contains(part) },
        "\(place): \(part)")
    }
  }

  @Test func aLocalModelGetsNoErrorInsideAnExpansion() throws {
    let diagnostics = try Compilation("func f() { @Model final class Local { var x = 0 } }")
      .diagnostics
    #expect(diagnostics.contains { $0.message.contains("outside any function") })
    #expect(diagnostics.allSatisfy { $0.place == "input.swift:1" })
  }

  @Test func fixItsGiveTheCorrectedCode() throws {
    let source = """
      @Model final class Pair {
        var left, right: Int
        @Relationship var other: Pair
        let stamp = Date()
      }
      """
    // The compiler prints a fix-it's text under its mark, unless it has several lines.
    let edits = try Compilation(source).text.split(separator: "\n").map {
      $0.trimmingCharacters(in: .whitespaces)
    }
    for replacement in ["Pair?", "var"] {
      #expect(edits.contains(replacement), "\(edits)")
    }
    #expect(edits.contains { $0.hasSuffix("note: Declare them separately") })
  }

  @Test func anExpansionReadsAndWritesEachStoredPropertyAndNoOther() throws {
    let source = """
      @Model struct Novel {
        static let shelf = 1
        @Attribute(.key("name"), .unique) var title: String
        var year = 1990
        @Transient var scratch = 0
        var decade: Int { year / 10 }
      }
      """
    let compilation = try Compilation(source, flags: ["-Xfrontend", "-dump-macro-expansions"])
    let text = compilation.text.filter { !$0.isWhitespace }
    #expect(compilation.diagnostics.isEmpty)
    let expected = [
      #"Larder._Keys(["id", "name", "year"], unstored: [])"#,
      "public private(set) var id: Larder._UUID = Larder._UUID.ordered()",
      #".write(self.`title`, 1, "\"name\":", hasDefault: false, to: &writer)"#,
      "if let value = v2 { self.`year` = value }",
      #".property("title", \Novel.`title`, [.unique])"#, "default: { 1990 }, form: .literal",
      "extension Novel: Larder.Model, Larder._GeneratedModel",
    ]
    for code in expected { #expect(text.contains(code.filter { !$0.isWhitespace }), "\(code)") }
    for name in ["shelf", "scratch", "decade"] { #expect(!text.contains("`\(name)`")) }
  }

  @Test func aTransactionCannotEscapeOrWriteInARead() throws {
    let source = """
      struct Note: Model { var id: Int }
      func write(_ store: DocumentStore) throws { try store.read { try $0.insert(Note(id: 1)) } }
      func escape(_ store: DocumentStore) throws { _ = try store.read { $0 } }
      """
    #expect(
      try Set(Compilation(source).diagnostics.map(\.place)) == ["input.swift:2", "input.swift:3"])
  }

  @Test func codingKeysOfAnOuterScopeAreNotHidden() throws {
    let source = """
      private enum CodingKeys: String, CodingKey { case id }
      @Model struct A {
        var id: Int
        init(from d: any Decoder) throws {
          id = try d.container(keyedBy: CodingKeys.self).decode(Int.self, forKey: .id)
        }
      }
      enum API {
        enum CodingKeys: String, CodingKey { case a }
        @Embeddable struct B {
          var a: Int
          func encode(to e: any Encoder) throws {
            var c: KeyedEncodingContainer<CodingKeys> = e.container(keyedBy: CodingKeys.self)
            try c.encode(a, forKey: .a)
          }
        }
      }
      struct Synthesized: Codable {
        @Embeddable struct C { var a = 0 }
        var c: C
      }
      """
    #expect(try Compilation(source, others: ["@Model struct D { var x = 0 }"]).text == "")
  }

  @Test func aPropertyMayHaveTheNameOfAMetatypeOrOfCodingKeys() throws {
    let source = """
      @Embeddable struct A { var `Type`: String; var `Protocol` = 0; var CodingKeys = 0 }
      @Model struct B { var `Type`: String; var `Protocol` = 0; var CodingKeys = 0 }
      @Model final class C { var `Type` = ""; var `Protocol` = 0; var CodingKeys = 0; var owner = 0 }
      """
    #expect(try Compilation(source).text == "")
  }

  @Test func aTypeMayDeclareOperators() throws {
    let source = """
      @Model struct A: Comparable {
        var x: Int
        static func == (a: Self, b: Self) -> Bool { a.x == b.x }
        static func < (a: Self, b: Self) -> Bool { a.x < b.x }
      }
      @Model final class B: Comparable {
        var x = 0
        static func < (a: B, b: B) -> Bool { a.x < b.x }
      }
      @Embeddable enum C: Comparable {
        case low, high
        static func < (a: Self, b: Self) -> Bool { a == .low && b == .high }
      }
      """
    #expect(try Compilation(source).text == "")
  }

  /// Some are decoded through the compiler's memberwise initializer, which others lack or have in another form.
  @Test func aStructCompilesWhateverItsMemberwiseInitializerIs() throws {
    let source = """
      @Embeddable struct Plain { let a: Int; var b, c: String?; var d: String!; var e: Int { a } }
      @Embeddable struct Labels { var from: String; var `default`: Int?; var `inout`: Int }
      @Embeddable struct From { var from: String? }
      @Embeddable struct Empty {}
      @Embeddable struct Late { var a: Int }
      extension Late { init(a: @autoclosure () -> Int) { self.a = a() } }
      @Embeddable struct Own { var a: Int?; init(b: Int) { a = b } }
      @Embeddable struct Hidden { private var a: Int?; private(set) var b: Int }
      @Embeddable struct Constant { let kind = "one"; var a: Int? }
      @Embeddable struct Unstored { var a: Int?; @Transient var b: Int? }
      @Embeddable struct Observed { var a: Int? { didSet {} }; static let b = 1 }
      @Embeddable struct Conditional {
        var a: Int?
        #if !NEVER
          init(b: Int) { a = b }
        #endif
      }
      @Embeddable struct Accessor {
        var a: Int?
        var b: Int? {
          @storageRestrictions(initializes: a) init { a = newValue }
          get { a }
        }
      }
      @Model public struct Keyed { public let id: Int; @Attribute(.key("B")) public var a: Int? }
      extension Keyed { init(id: String, a: Int?) { self.init(id: id.count, a: a) } }
      @Embeddable struct Lazy { var a: Int?; var b: Int }
      extension Lazy { init(a: @autoclosure () -> Int?, b: Int) { (self.a, self.b) = (a(), b) } }
      @Embeddable struct Single { var a: Int? }
      extension Single { init(a: @autoclosure () -> Int?) { self.a = a() } }
      """
    #expect(try Compilation(source).text == "")
  }

  @Test func aNonisolatedModelCompilesWhereTheMainActorIsTheDefault() throws {
    let source = """
      @Embeddable nonisolated enum E { case one }
      @Embeddable nonisolated struct P { var y = 0 }
      @Embeddable nonisolated struct Q { var x: Int; var y: String? }
      @Model nonisolated struct A { var e = E.one; var p = P() }
      @Model nonisolated final class B { var next: B? }
      """
    #expect(try Compilation(source, flags: ["-default-isolation", "MainActor"]).text == "")
  }

  @Test func allThatAModelGetsIsKnownInOtherFiles() throws {
    let models = """
      @Model struct A { var x: Int; var e = E.one; var p = P() }
      @Model public final class B { var x = 0 }
      @Model struct C: Model { var x: Int }
      @Model final class D: Identifiable { var id = "" }
      @Model struct F { var id = 0 }
      @Embeddable enum E { case one }
      @Embeddable struct P { var y = 0 }
      """
    let uses = [
      "let a = A.all, b = B.all, c = C.collection",
      "public func f(_: B.ID) {}",
      "func f(_: A.ID, _: C.ID, _: D.ID, _: F.ID) {}",
      "@Model struct G { @Attribute(.link(to: A.self)) var a: A.ID }",
      "func f(_ b: B) -> Bool { b == b && Set([b]).isEmpty && b.hashValue == 0 }",
      "func f(_ b: B) -> some Observable { b }",
      "func f(_ d: any Decoder) throws { _ = try (A(from: d), B(from: d), E(from: d), P(from: d)) }",
      "func f(_ a: A, _ e: any Encoder) throws { try a.encode(to: e); try a.p.encode(to: e) }",
      #"extension A { static let schema: Schema<A> = [.index(\.x)] }"#,
      #"extension F: Identifiable {}"#,
      #"let q = A.where(\.e == .one).sorted(by: \.id)"#,
    ]
    #expect(try Compilation(models, others: uses).text == "")
  }
}
