import SwiftSyntax
import SwiftSyntaxBuilder
import SwiftSyntaxMacros

/// `@Embeddable`.
struct EmbeddableMacro: MemberMacro, ExtensionMacro {
  static func expansion(
    of node: AttributeSyntax, providingMembersOf declaration: some DeclGroupSyntax,
    conformingTo protocols: [TypeSyntax],
    in context: some MacroExpansionContext
  ) -> [DeclSyntax] {
    let fallback = node.argumentList.first?.expression
    if let enumeration = declaration.as(EnumDeclSyntax.self) {
      return members(of: enumeration, fallback: fallback, in: context)
    }
    guard let model = TypeModel(declaration, isEmbedded: true, in: context) else {
      context.diagnose(Problem(node, "@Embeddable belongs on a struct or an enum").diagnostic)
      return []
    }
    for problem in model.problems
      + (fallback.map { [Problem($0, "only an enum has a fallback case")] } ?? [])
    {
      context.diagnose(problem.diagnostic)
    }
    return model.members(in: context)
  }

  static func expansion(
    of node: AttributeSyntax, attachedTo declaration: some DeclGroupSyntax,
    providingExtensionsOf type: some TypeSyntaxProtocol,
    conformingTo protocols: [TypeSyntax], in context: some MacroExpansionContext
  ) throws -> [ExtensionDeclSyntax] {
    guard let enumeration = declaration.as(EnumDeclSyntax.self) else {
      guard let model = TypeModel(declaration, isEmbedded: true, in: context), !model.isUnusable
      else {
        return []
      }
      return [try model.structExtension(of: type, conformingTo: "_GeneratedObject")]
    }
    // An enum's members are expanded only when one is used, so this is the place to say it.
    if let problem = problem(with: enumeration) {
      context.diagnose(problem.diagnostic)
      return []
    }
    return [
      try ExtensionDeclSyntax("nonisolated extension \(type.trimmed): Larder._EmbeddedEnum {}")
    ]
  }

  private static func members(
    of enumeration: EnumDeclSyntax, fallback: ExprSyntax?, in context: some MacroExpansionContext
  ) -> [DeclSyntax] {
    guard problem(with: enumeration) == nil else { return [] }
    let fallbackCase = enumeration.cases.first { $0.name.bareName == fallback?.literalText }
    if let fallback, fallbackCase == nil {
      context.diagnose(
        Problem(fallback, "the fallback must be the name of one of this enum's cases").diagnostic)
    }
    let members = enumeration.memberBlock.members
    return [
      """
      public init?(_name: String) {
      switch _name {
      \(raw: lines(for: members) { "case \($1): self = .\($0)" })
      default: \(raw: fallbackCase.map { "self = .\($0.name.bareName.backticked)" } ?? "return nil")
      }
      }
      """,
      """
      public var _name: String {
      switch self {
      \(raw: lines(for: members) { "case .\($0): return \($1)" })
      }
      }
      """,
    ]
  }

  /// One line for each case, from its name and its stored text, inside the same `#if`s as the case.
  private static func lines(
    for members: MemberBlockItemListSyntax, _ line: (_ name: String, _ text: String) -> String
  ) -> String {
    members.flatMap { member -> [String] in
      guard let block = member.decl.as(IfConfigDeclSyntax.self) else {
        return member.decl.as(EnumCaseDeclSyntax.self)?.elements.map {
          let name = $0.name.bareName
          return line(name.backticked, $0.rawValue?.value.trimmedDescription ?? name.swiftLiteral)
        } ?? []
      }
      guard !block.cases.isEmpty else { return [] }
      return block.clauses.flatMap { clause in
        [
          "\(clause.poundKeyword.text) \(clause.condition?.trimmedDescription ?? "")",
          clause.elements?.as(MemberBlockItemListSyntax.self).map { lines(for: $0, line) } ?? "",
        ]
      } + ["#endif"]
    }.joined(separator: "\n")
  }

  private static func problem(with enumeration: EnumDeclSyntax) -> Problem? {
    if let payload = enumeration.cases.compactMap(\.parameterClause).first {
      return Problem(
        payload, "an @Embeddable enum cannot have associated values; conform it to Codable instead")
    }
    let rawType = enumeration.inheritanceClause?.inheritedTypes.first?.type
    guard let rawType,
      ["Int", "UInt", "Double", "Float", "Character"].contains(
        rawType.trimmedDescription.filter { !$0.isNumber })
    else { return nil }
    return Problem(
      rawType,
      "an @Embeddable enum is stored by name; to store this raw value, conform it to Codable instead"
    )
  }
}
