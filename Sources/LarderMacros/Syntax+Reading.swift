import SwiftParser
import SwiftSyntax

extension AttributeSyntax {
  /// The attribute's name without its module.
  var name: String {
    attributeName.as(MemberTypeSyntax.self)?.name.text ?? attributeName.as(
      IdentifierTypeSyntax.self)?.name.text ?? ""
  }

  /// Whether it is one of those that say how a property is stored.
  var isMarker: Bool { ["Attribute", "Relationship", "Transient"].contains(name) }

  var argumentList: [LabeledExprSyntax] {
    arguments?.as(LabeledExprListSyntax.self).map(Array.init) ?? []
  }
}

extension AttributeListSyntax {
  var all: [AttributeSyntax] { compactMap { $0.as(AttributeSyntax.self) } }

  func named(_ name: String) -> AttributeSyntax? { all.first { $0.name == name } }
}

extension DeclModifierListSyntax {
  func has(_ names: String...) -> Bool { contains { names.contains($0.name.text) } }
}

extension VariableDeclSyntax {
  var isConstant: Bool { bindingSpecifier.tokenKind == .keyword(.let) }

  /// Whether it declares stored properties of an instance.
  var isStored: Bool {
    !modifiers.has("static", "class") && bindings.allSatisfy { $0.observers != nil }
  }
}

extension PatternBindingSyntax {
  var identifier: TokenSyntax? { pattern.as(IdentifierPatternSyntax.self)?.identifier }

  /// The `willSet` and `didSet` of a stored property; nil for a computed one.
  var observers: [AccessorDeclSyntax]? {
    guard let accessorBlock else { return [] }
    guard case .accessors(let accessors) = accessorBlock.accessors,
      accessors.allSatisfy({ ["willSet", "didSet"].contains($0.accessorSpecifier.text) })
    else { return nil }
    return Array(accessors)
  }
}

extension TokenSyntax {
  /// An identifier without its backticks.
  var bareName: String { text.filter { $0 != "`" } }
}

extension TypeSyntax {
  var isOptional: Bool {
    self.is(OptionalTypeSyntax.self) || self.is(ImplicitlyUnwrappedOptionalTypeSyntax.self)
      || self.as(IdentifierTypeSyntax.self)?.name.text == "Optional"
  }
}

extension ExprSyntax {
  /// The text of a string literal that has no interpolation.
  var literalText: String? { self.as(StringLiteralExprSyntax.self)?.representedLiteralValue }

  /// Whether the expression is sure to have the same value every time.
  var isLiteral: Bool {
    if let array = self.as(ArrayExprSyntax.self) {
      return array.elements.allSatisfy(\.expression.isLiteral)
    }
    if let signed = self.as(PrefixOperatorExprSyntax.self) {
      return signed.operator.text == "-" && signed.expression.isLiteral
    }
    if let dictionary = self.as(DictionaryExprSyntax.self) {
      return dictionary.content.is(TokenSyntax.self)
    }
    return literalText != nil
      || [.integerLiteralExpr, .floatLiteralExpr, .booleanLiteralExpr, .nilLiteralExpr].contains(
        kind)
  }

  /// The first argument, if this is a call such as `.key("name")`.
  func argument(ofCallTo name: String) -> ExprSyntax? {
    guard let call = self.as(FunctionCallExprSyntax.self),
      call.calledExpression.as(MemberAccessExprSyntax.self)?.declName.baseName.bareName == name
    else { return nil }
    return call.arguments.first?.expression
  }
}

extension EnumDeclSyntax {
  /// Every case, in every branch of any `#if`.
  var cases: [EnumCaseElementSyntax] { memberBlock.members.flatMap(\.decl.cases) }
}

extension IfConfigDeclSyntax {
  /// The declarations of every branch.
  var members: [DeclSyntax] {
    clauses.compactMap { $0.elements?.as(MemberBlockItemListSyntax.self) }.joined().map(\.decl)
  }

  var cases: [EnumCaseElementSyntax] { members.flatMap(\.cases) }
}

extension DeclSyntax {
  fileprivate var cases: [EnumCaseElementSyntax] {
    self.as(IfConfigDeclSyntax.self)?.cases
      ?? self.as(EnumCaseDeclSyntax.self).map { Array($0.elements) } ?? []
  }
}
