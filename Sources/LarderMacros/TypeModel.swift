import SwiftSyntax
import SwiftSyntaxBuilder
import SwiftSyntaxMacros

/// What the macros need to know about a struct or a class.
struct TypeModel {
  enum Kind {
    case modelStruct, modelClass, embedded
  }

  /// What the type's body declares with the name `CodingKeys`.
  enum CodingKeysName {
    case alias, property
    /// A nested type or nothing. An extension or an outer scope may declare one too.
    case undecided
  }

  /// The reader's record of which properties it has met has this many bits.
  private static var mostProperties: Int { 256 }

  let name: String
  let kind: Kind
  /// Only a class can be in SwiftData's.
  let dialect: Dialect
  /// What the class says in SwiftData's spellings that Larder says in a schema.
  private(set) var schemaRules: [String] = []
  /// Whether its initializers say when they have ended.
  private(set) var hearsOfInitializers: Bool = false
  private(set) var properties: [Property] = []
  private(set) var problems: [Problem] = []
  /// Whether the declaration is one that no expansion could compile in.
  private(set) var isUnusable: Bool = false
  /// Whether the macro supplies the id, as the first property.
  private(set) var generatesID: Bool = false
  private(set) var codingKeysName: CodingKeysName = .undecided
  /// Whether the compiler would have given the class an `init()`, had the macro added none.
  private(set) var needsEmptyInitializer: Bool = false
  /// Whether the struct is better made by the compiler's initializer, from just its `properties`.
  private(set) var isMemberwise: Bool = false

  /// Nil for a declaration that is neither a struct nor, unless `isEmbedded`, a class.
  init?(
    _ declaration: some DeclGroupSyntax, isEmbedded: Bool, dialect: Dialect = .larder,
    in context: some MacroExpansionContext
  ) {
    guard let named = declaration.asProtocol((any NamedDeclSyntax).self),
      declaration.is(StructDeclSyntax.self) || (declaration.is(ClassDeclSyntax.self) && !isEmbedded)
    else { return nil }
    name = named.name.text
    kind =
      isEmbedded ? .embedded : declaration.is(ClassDeclSyntax.self) ? .modelClass : .modelStruct
    self.dialect = kind == .modelClass ? dialect : .larder
    if let problem = Self.problem(with: declaration, isEmbedded: isEmbedded, in: context) {
      (problems, isUnusable) = ([problem], true)
      return
    }

    let members = declaration.memberBlock.members
    let variables = members.compactMap { $0.decl.as(VariableDeclSyntax.self) }.filter {
      !$0.modifiers.has("static", "class")
    }
    generatesID =
      !isEmbedded
      && !variables.contains { $0.bindings.contains { $0.identifier?.bareName == "id" } }
    if generatesID {
      properties = [Property(name: "id")]
      properties[0].initialValue = "Larder._UUID.ordered()"
    }
    needsEmptyInitializer = !members.contains {
      $0.decl.as(InitializerDeclSyntax.self)?.isDesignated == true
    }
    if self.dialect == .swiftData {
      (schemaRules, hearsOfInitializers) = (Self.schemaRules(in: members), !needsEmptyInitializer)
      problems += Self.swiftDataProblems(in: members) + Self.equalityProblems(of: declaration)
    }
    for variable in variables where variable.isStored { read(variable) }
    problems += Self.unhonoured(in: members, properties: properties)
    if let structure = declaration.as(StructDeclSyntax.self), !generatesID, problems.isEmpty {
      isMemberwise =
        structure.hasOptionalProperty && structure.hasPlainMemberwiseInitializer
        && properties.allSatisfy { $0.defaultValue == nil }
    }

    let names = variables.flatMap(\.bindings).compactMap(\.identifier)
    if names.contains(where: { $0.bareName == "CodingKeys" }) {
      codingKeysName = .property
    } else if members.contains(where: {
      $0.decl.as(TypeAliasDeclSyntax.self)?.name.bareName == "CodingKeys"
    }) {
      codingKeysName = .alias
    }
    for name in names
    where properties.contains(where: { isTracked($0) && "_\($0.name)" == name.bareName }) {
      problems.append(
        Problem(
          name,
          "@Model needs this name for its own use; rename the property, and keep its JSON key with @Attribute(.key(…))"
        ))
    }
    var keys: Set<String> = []
    for property in properties where !keys.insert(property.key).inserted {
      problems.append(
        Problem(property.token ?? named.name, "two properties have the key \"\(property.key)\""))
    }
    if properties.count > Self.mostProperties {
      problems.append(
        Problem(
          named.name,
          "a type can store at most \(Self.mostProperties) properties; group some in an @Embeddable struct"
        ))
    }
  }

  /// The property's own storage, which for a `var` of a class is behind its accessors.
  func storage(of property: Property) -> String {
    isTracked(property) ? "_\(property.name)".backticked : property.member
  }

  func isTracked(_ property: Property) -> Bool {
    kind == .modelClass && property.isVariable && !(generatesID && property.name == "id")
      && !untracked.contains(property.name)
  }

  /// Variables that could not be given accessors, which have been reported.
  private var untracked: Set<String> = []

  private mutating func read(_ variable: VariableDeclSyntax) {
    guard !variable.modifiers.has("lazy") else { return }
    let isTransient = variable.isTransient
    // SwiftData allows a weak relationship, and keeps it like any other.
    let refused = dialect == .swiftData ? ["unowned"] : ["weak", "unowned"]
    let isSplit = kind == .modelClass && variable.bindings.count > 1 && !variable.isConstant
    if isSplit { problems.append(Self.splitting(variable)) }
    let wrapper = variable.attributes.all.first {
      $0.name.first?.isUppercase == true && !$0.isMarker
    }
    if !isTransient,
      let culprit = wrapper.map(Syntax.init)
        ?? variable.modifiers.first(where: { refused.contains($0.name.text) }).map(
          Syntax.init)
    {
      problems.append(
        Problem(
          culprit,
          "a stored property of a model cannot be \(culprit.trimmedDescription); remove that, or mark it @Transient"
        ))
      return
    }

    for (position, binding) in variable.bindings.enumerated() {
      guard let token = binding.identifier else {
        problems.append(Problem(binding.pattern, "declare each stored property by its own name"))
        continue
      }
      // In `var a, b: Int`, the type at the end is that of both.
      let type =
        binding.typeAnnotation?.type
        ?? (binding.initializer == nil
          ? variable.bindings.dropFirst(position).compactMap(\.typeAnnotation?.type).first : nil)
      let startsWithValue =
        binding.initializer != nil || (!variable.isConstant && type?.isOptional == true)
      if !startsWithValue { needsEmptyInitializer = false }
      guard !isTransient else {
        if !startsWithValue {
          problems.append(
            Problem(
              token, "a @Transient property needs an initial value, or must be an optional 'var'"))
        }
        continue
      }
      var property = Property(name: token.bareName)
      (property.token, property.isVariable, property.initialValue) = (
        token, !variable.isConstant, binding.initializer?.value
      )
      property.isHeldAsOptional =
        dialect == .swiftData && property.isVariable && !isSplit && binding.mayBeRequiredModel
      problems += property.read(variable.attributes, type: type, in: kind, named: name)
      if property.originalName != nil && dialect == .larder {
        problems.append(
          Problem(
            token,
            "only a class in a ModelContainer is renamed by originalName; use @Attribute(.key(…)), or a migration"
          ))
      }
      if property.isConstant && (property.initialValue?.isLiteral == false || property.name == "id")
      {
        let keyword = variable.bindingSpecifier
        problems.append(
          Problem(
            keyword,
            "a 'let' with an initial value cannot be read back from a document; make it a 'var', or use @Attribute(.default(…))",
            fix: "Make it a 'var'", replacing: keyword,
            with: keyword.with(\.tokenKind, .keyword(.var))))
      }
      if isSplit { untracked.insert(property.name) }
      properties.append(property)
    }
  }

  private static func splitting(_ variable: VariableDeclSyntax) -> Problem {
    let indentation = Trivia(
      pieces: variable.leadingTrivia.pieces.reversed().prefix { !$0.isNewline })
    let bindings = Array(variable.bindings)
    let lines = bindings.indices.map { position in
      var binding = bindings[position].with(\.trailingComma, nil).trimmed
      if binding.typeAnnotation == nil && binding.initializer == nil {
        binding.typeAnnotation = bindings[position...].compactMap(\.typeAnnotation?.trimmed).first
      }
      let line = variable.with(\.bindings, [binding])
      return MemberBlockItemSyntax(
        decl: position == 0 ? line : line.with(\.leadingTrivia, .newline + indentation))
    }
    return Problem(
      variable, "a @Model class needs each 'var' in a declaration of its own",
      fix: "Declare them separately", replacing: variable,
      with: MemberBlockItemListSyntax(lines))
  }
}
