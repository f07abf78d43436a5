import SwiftSyntax
import SwiftSyntaxMacros

/// `@Attribute`, `@Relationship` and `@Transient`, which the enclosing type's macro reads.
struct MarkerMacro: PeerMacro {
  static func expansion(
    of node: AttributeSyntax, providingPeersOf declaration: some DeclSyntaxProtocol,
    in context: some MacroExpansionContext
  ) -> [DeclSyntax] {
    let attributes = context.lexicalContext.first?.asProtocol((any WithAttributesSyntax).self)?
      .attributes
    let variable = declaration.as(VariableDeclSyntax.self)
    if variable?.isStored != true
      || (attributes?.named("Model") ?? attributes?.named("Embeddable")) == nil
    {
      context.diagnose(
        Problem(node, "@\(node.name) belongs on a stored property of a @Model or @Embeddable type")
          .diagnostic)
    }
    return []
  }
}
