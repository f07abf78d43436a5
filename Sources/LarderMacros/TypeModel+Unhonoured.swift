import SwiftSyntax

// What a type says that its stored form does not follow. Stores have been written that way, so
// obeying it now would lose or refuse their documents. It gets a warning instead.
extension TypeModel {
  static func unhonoured(in members: MemberBlockItemListSyntax, properties: [Property]) -> [Problem]
  {
    members.flatMap { member -> [Problem] in
      if let block = member.decl.as(IfConfigDeclSyntax.self) {
        return problems(in: block, depth: 1)
      }
      if let variable = member.decl.as(VariableDeclSyntax.self), variable.isStored {
        return conditionalAttributes(of: variable) + ignoredParts(of: variable)
      }
      guard let keys = member.decl.as(EnumDeclSyntax.self), keys.name.text == "CodingKeys",
        !members.contains(where: \.decl.isCodableMethod)
      else { return [] }
      return keys.cases.filter { key in !properties.contains { $0.name == key.name.bareName } }.map
      {
        Problem($0, warning: "this coding key is ignored, because no stored property has its name")
      }
    }
  }

  private static func problems(in block: IfConfigDeclSyntax, depth: Int) -> [Problem] {
    block.members.flatMap { member -> [Problem] in
      if let inner = member.as(IfConfigDeclSyntax.self) {
        return problems(in: inner, depth: depth + 1)
      }
      guard let variable = member.as(VariableDeclSyntax.self), variable.isStored,
        variable.attributes.named("Transient") == nil
      else { return [] }
      let reason = "because the document's fields would depend on the build"
      let advice = "move it out, or mark it @Transient"
      return [
        depth == 1
          ? Problem(variable, "a stored property cannot be inside #if, \(reason); \(advice)")
          : Problem(variable, warning: "a property inside #if is not stored, \(reason); \(advice)")
      ]
    }
  }

  private static func conditionalAttributes(of variable: VariableDeclSyntax) -> [Problem] {
    func attributes(in list: AttributeListSyntax, isConditional: Bool) -> [AttributeSyntax] {
      list.flatMap { element -> [AttributeSyntax] in
        guard case .ifConfigDecl(let block) = element else {
          return isConditional ? element.as(AttributeSyntax.self).map { [$0] } ?? [] : []
        }
        return block.clauses.compactMap { $0.elements?.as(AttributeListSyntax.self) }.flatMap {
          attributes(in: $0, isConditional: true)
        }
      }
    }
    return attributes(in: variable.attributes, isConditional: false).filter(\.isMarker).map {
      Problem(
        $0,
        warning:
          "@\($0.name) inside #if is ignored, because the stored form must not depend on the build; move it out, with a migration if documents must change"
      )
    }
  }

  private static func ignoredParts(of variable: VariableDeclSyntax) -> [Problem] {
    let markers = variable.attributes.all.filter(\.isMarker)
    guard !markers.contains(where: { $0.name == "Transient" }) else {
      return markers.filter { $0.name != "Transient" }.map {
        Problem($0, warning: "@\($0.name) is ignored on a @Transient property")
      }
    }
    if let lazy = variable.modifiers.first(where: { $0.name.text == "lazy" }) {
      return [
        Problem(
          lazy, warning: "a lazy property is not stored; mark it @Transient, or remove 'lazy'")
      ]
    }
    var problems = markers.filter { $0.name == "Relationship" }.dropFirst().map {
      Problem($0, warning: "a second @Relationship is ignored; give all the arguments to one")
    }
    let options = markers.filter { $0.name == "Attribute" }.flatMap(\.argumentList).map(
      \.expression)
    for name in ["key", "default", "epoch"] {
      problems += options.filter { $0.argument(ofCallTo: name) != nil }.dropLast().map {
        Problem($0, warning: "this .\(name) is ignored, because another follows it")
      }
    }
    let cannotTakeDefault =
      (variable.isConstant && variable.bindings.first?.initializer != nil)
      || markers.contains { $0.name == "Relationship" }
    if cannotTakeDefault,
      let option = options.last(where: { $0.argument(ofCallTo: "default") != nil })
    {
      problems.append(
        Problem(
          option, warning: "a default is ignored on a relationship, and on a 'let' with a value"))
    }
    return problems
  }
}

extension DeclSyntax {
  /// Whether it is a hand-written `init(from:)` or `encode(to:)`, which may use any coding keys.
  fileprivate var isCodableMethod: Bool {
    let function = self.as(FunctionDeclSyntax.self).flatMap { $0.name.text == "encode" ? $0 : nil }
    let signature = function?.signature ?? self.as(InitializerDeclSyntax.self)?.signature
    return signature?.parameterClause.parameters.map(\.firstName.text) == [
      function == nil ? "from" : "to"
    ]
  }
}
