import SwiftSyntax
import SwiftSyntaxMacros

extension TypeModel {
  /// What keeps the type as a whole from taking an expansion.
  static func problem(
    with declaration: some DeclGroupSyntax, isEmbedded: Bool, in context: some MacroExpansionContext
  ) -> Problem? {
    if let generics = declaration.asProtocol((any WithGenericParametersSyntax).self)?
      .genericParameterClause
    {
      return Problem(
        generics, "a generic type cannot use this macro; conform it to Codable instead")
    }
    if let isolation = declaration.attributes.all.first(where: { $0.name.hasSuffix("Actor") }) {
      return Problem(
        isolation,
        "a model cannot belong to an actor, since a store decodes on any thread; isolate its ModelContext instead"
      )
    }
    if context.lexicalContext.contains(where: {
      $0.is(FunctionDeclSyntax.self) || $0.is(ClosureExprSyntax.self)
        || $0.is(InitializerDeclSyntax.self)
    }) {
      return Problem(
        declaration.introducer, "Swift cannot extend a local type; declare it outside any function")
    }
    // Some roles see the type itself as their innermost context.
    let name = declaration.asProtocol((any NamedDeclSyntax).self)?.name.text
    let isNested = context.lexicalContext.contains {
      $0.asProtocol((any NamedDeclSyntax).self)?.name.text != name
    }
    if isNested,
      let access = declaration.modifiers.first(where: { $0.name.text == "private" })?.name
    {
      return Problem(
        access, "a nested type must be at least fileprivate, so that the macro can extend it",
        fix: "Make it fileprivate",
        replacing: access, with: access.with(\.tokenKind, .keyword(.fileprivate)))
    }
    let bindings = declaration.memberBlock.members.compactMap {
      $0.decl.as(VariableDeclSyntax.self)
    }.filter { !$0.modifiers.has("static") }.flatMap(\.bindings)
    guard !isEmbedded,
      let type = bindings.first(where: { $0.identifier?.bareName == "id" })?.typeAnnotation?.type
    else { return nil }
    let text = type.trimmedDescription
    let isOtherNumber =
      text != "Int" && ["Int", "UInt", "Double", "Float"].contains(text.filter { !$0.isNumber })
    return type.isOptional || isOtherNumber
      ? Problem(type, "a model's id must be a UUID, Int or String") : nil
  }
}
