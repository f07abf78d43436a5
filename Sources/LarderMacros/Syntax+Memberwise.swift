import SwiftSyntax

extension StructDeclSyntax {
  /// Whether the compiler is sure to give it an initializer that takes every stored property, by name and in order.
  ///
  /// It says no to anything that could add an initializer, or change that one's parameters.
  var hasPlainMemberwiseInitializer: Bool {
    attributes.count == 1
      && memberBlock.members.allSatisfy { member in
        guard let variable = member.decl.as(VariableDeclSyntax.self) else {
          return !member.decl.is(InitializerDeclSyntax.self)
            && !member.decl.is(IfConfigDeclSyntax.self)
            && !member.decl.is(MacroExpansionDeclSyntax.self) && !member.decl.mayHaveMacro
        }
        return variable.isPlain
      }
  }

  /// Whether a stored property is written as an optional.
  var hasOptionalProperty: Bool {
    memberBlock.members.compactMap { $0.decl.as(VariableDeclSyntax.self) }.filter(\.isStored)
      .flatMap(\.bindings).contains { $0.typeAnnotation?.type.isOptional == true }
  }
}

extension DeclSyntax {
  /// Whether it has an attribute other than `@Embeddable`, which may be a macro that adds members beside it.
  fileprivate var mayHaveMacro: Bool {
    asProtocol((any WithAttributesSyntax).self)?.attributes.contains {
      $0.as(AttributeSyntax.self)?.name != "Embeddable"
    } == true
  }
}

extension VariableDeclSyntax {
  /// Whether it is a parameter of the memberwise initializer with no default but nil, or has no part in that.
  fileprivate var isPlain: Bool {
    guard
      attributes.allSatisfy({
        $0.as(AttributeSyntax.self)?.attributeName.trimmedDescription == "Attribute"
      })
    else {
      return false
    }
    guard isStored else {
      return modifiers.has("static") || bindings.allSatisfy { !$0.hasInitAccessor }
    }
    return modifiers.allSatisfy { ["public", "package", "internal"].contains($0.name.text) }
      && bindings.allSatisfy { $0.initializer == nil && $0.identifier?.text.contains("`") == false }
  }
}

extension PatternBindingSyntax {
  fileprivate var hasInitAccessor: Bool {
    guard case .accessors(let accessors) = accessorBlock?.accessors else { return false }
    return accessors.contains { $0.accessorSpecifier.text == "init" }
  }
}
