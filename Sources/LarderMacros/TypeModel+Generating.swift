import SwiftSyntax
import SwiftSyntaxBuilder
import SwiftSyntaxMacros

// The generated code never spells a property's type. It asks `_codec(for:)`, so that the type
// checker decides, and inferred types, aliases and nested types all work.
extension TypeModel {
  /// Every member but the reading initializer, which a struct needs in an extension.
  func members(in context: some MacroExpansionContext) -> [DeclSyntax] {
    guard !isUnusable else { return [] }
    let keys = properties.map(\.key.swiftLiteral).joined(separator: ", ")
    let unstored = properties.indices.filter { isUnstored(properties[$0]) }
    var members = [
      "public static let _jsonKeys: Larder._Keys = Larder._Keys([\(keys)], unstored: \(unstored))",
      writer,
    ]
    if properties.contains(where: { $0.declaredDefault != nil }) {
      // One tuple, by position, because the macro must list every name that it declares.
      let makers = properties.map { property in
        property.declaredDefault.map {
          "Larder._default(for: \(type(of: property))) { \($0.trimmed) }"
        } ?? "0"
      }
      members.append("private static let _defaults = (\(makers.joined(separator: ", ")), 0)")
    }
    if generatesID {
      members.append("public private(set) var id: Larder._UUID = Larder._UUID.ordered()")
    }
    members.append(shape)
    if kind == .modelClass {
      let adoptions = properties.enumerated().filter { isTracked($1) }.map {
        "\(codec(for: $1)).adopt(&self.\(storage(of: $1)), \($0), into: _larderState)"
      }
      members += [
        "public final let _larderState: Larder._ModelState = Larder._ModelState(\(dialect == .swiftData ? "isInitializing: \(hearsOfInitializers)" : ""))",
        "required \(reader(in: name))",
        "public final func _adoptRelationships() {\n\(adoptions.joined(separator: "\n"))\n}",
      ]
      if needsEmptyInitializer { members.append("init() {}") }
      if dialect == .swiftData { members += swiftDataMembers }
    }
    return (members + [checks(in: context)]).map { "\(raw: $0)" }
  }

  /// `typeName` is the type's name as the initializer's scope sees it.
  func reader(in typeName: String) -> String {
    let numbered = Array(properties.enumerated())
    let read = numbered.filter { !$1.isConstant }
    func statement(_ position: Int, _ property: Property, calling method: String) -> String {
      guard !property.isConstant else { return "try reader.skip()" }
      var read = "v\(position) = .some(try c\(position).\(method)(from: &reader))"
      if property.defaultValue != nil {
        read = "if try !c\(position).passesNull(in: &reader) {\n\(read)\n}"
      }
      return property.epoch.map { "reader.epoch = \($0)\n\(read)\nreader.epoch = nil" } ?? read
    }
    // Documents that this type wrote have its keys in order, and need no loop.
    let keys = "\(typeName)._jsonKeys"
    let inOrder = numbered.prefix(64).filter { !isUnstored($1) }.map { position, property in
      let isRequired =
        property.defaultValue == nil && !property.isConstant ? "c\(position).isRequired" : "false"
      return """
        if reader.pass(\(property.quotedKey), \(position), isRequired: \(isRequired), &fields, of: \(keys)) {
        \(statement(position, property, calling: "readText"))
        }
        """
    }
    let cases = numbered.map { "case \($0): \(statement($0, $1, calling: "read"))" }
    // With nothing that throws among the assignments, the values are moved and not copied.
    let requirements = read.filter { $1.defaultValue == nil }.map { position, _ in
      "let r\(position) = try c\(position).require(v\(position), \(position), of: \(keys), in: fields, &reader)"
    }
    return """
      public init(_reading reader: inout Larder._Reader) throws {
      \(read.map { "let c\($0) = \(codec(for: $1, in: typeName))\nvar v\($0) = c\($0).unread" }.joined(separator: "\n"))
      \(inOrder.isEmpty ? "let" : "var") fields = reader.beginFields()
      var isComplete = false
      if reader.beginOrder() {
      \(inOrder.joined(separator: "\n"))
      isComplete = reader.endOrder(fields)
      }
      if !isComplete {
      var search = Larder._Reader.Search(after: fields, of: \(keys))
      while let position = try reader.next(&search) {
      switch position {
      \(cases.joined(separator: "\n"))
      default: try reader.skip()
      }
      }
      }
      \((requirements + assignments).joined(separator: "\n"))
      \(kind == .modelClass ? "_larderState.finishReading(&reader)" : "")
      }
      """
  }

  /// The statements that put the values which the reader has read into the properties.
  private var assignments: [String] {
    let read = properties.enumerated().filter { !$1.isConstant }
    guard !isMemberwise else {
      // Assigning over an optional's implicit nil makes Swift copy the whole of a large struct. A
      // plain call would be ambiguous beside an initializer with the same labels and an autoclosure.
      let labels = read.map { "\($1.name):" }.joined()
      let types = read.map { _ in "_" }.joined(separator: ", ")
      let values = read.map { position, _ in "r\(position)" }.joined(separator: ", ")
      return ["self = (Self.init(\(labels)) as (\(types)) -> Self)(\(values))"]
    }
    return read.map { position, property in
      let target = "self.\(storage(of: property))"
      if property.declaredDefault != nil {
        return "\(target) = v\(position) ?? Self._defaults.\(position).make()"
      }
      if property.defaultValue != nil { return "if let value = v\(position) { \(target) = value }" }
      return "\(target) = r\(position)"
    }
  }

  private var writer: String {
    let lines = properties.enumerated().map { position, property in
      let owner = kind == .modelClass ? "of: self, " : ""
      return
        "try \(codec(for: property)).write(self.\(storage(of: property)), \(owner)\(position), "
        + "\(property.quotedKey), hasDefault: \(property.defaultValue != nil), to: &writer)"
    }
    return
      "public func _writeFields(to writer: inout Larder._Writer) throws {\n\(lines.joined(separator: "\n"))\n}"
  }

  private var shape: String {
    let entries = properties.map { property in
      let keyPath = property.name.keyPath(from: name)
      var arguments =
        "\(property.name.swiftLiteral), \(keyPath), [\(property.options.joined(separator: ", "))]"
      if let value = property.defaultValue {
        let form =
          value.isLiteral
          ? "literal" : value.is(MemberAccessExprSyntax.self) ? "member" : "computed"
        arguments += ", default: { \(value.trimmed) }, form: .\(form)"
      }
      var entry = "\(codec(for: property)).property(\(arguments))"
      if property.isConstant { entry += ".constant()" }
      if isTracked(property) {
        let storage = "\\\(name).\(storage(of: property))"
        entry += ".tracked(\(property.isHeldAsOptional ? storage : keyPath), storage: \(storage))"
      }
      if dialect == .swiftData && generatesID && property.name == "id" {
        entry += ".known(as: \\\(name).persistentModelID)"
      }
      if kind == .modelClass { entry += ".chained(\\\(name)?.?.\(property.member))" }
      if property.relationship != nil {
        entry += ".relationship(\(property.relationshipArguments))"
      }
      return "_properties.append(\(entry))"
    }
    // Only an unqualified name can fall back on Larder's, where the type has no `CodingKeys`.
    let codingKeys =
      switch codingKeysName {
      case .alias: "codingKeys: CodingKeys.self, ifNestedIn: nil"
      case .property: "codingKeys: (), ifNestedIn: nil"
      case .undecided: "codingKeys: CodingKeys.self, ifNestedIn: \(name).self"
      }
    return """
      public static let _generatedShape: Larder._Shape = {
      \(entries.isEmpty ? "let" : "var") _properties: [Larder._Property] = []
      \(entries.joined(separator: "\n"))
      return Larder._Shape(_jsonKeys, _properties, \(codingKeys))
      }()
      """
  }

  /// Code that fails to compile, at the property's own line, if its type cannot be stored.
  private func checks(in context: some MacroExpansionContext) -> String {
    let lines = properties.enumerated().compactMap { position, property -> String? in
      guard let token = property.token,
        let place = context.location(of: token, at: .afterLeadingTrivia, filePathMode: .filePath)
      else { return nil }
      let role =
        if kind != .modelClass {
          "StructProperty"
        } else if !property.isVariable {
          "ClassConstant"
        } else {
          property.relationship == nil ? "ClassVariable" : "MarkedRelationship"
        }
      return """
        let c\(position) = \(codec(for: property))
        #sourceLocation(file: \(place.file), line: \(place.line))
        c\(position).verdict.storedProperty(Larder._Verdict.\(role).place)
        #sourceLocation()
        """
    }
    return "private static func _checkProperties() {\n\(lines.joined(separator: "\n"))\n}"
  }

  /// A container may store either side of a relationship.
  private func isUnstored(_ property: Property) -> Bool { property.isInverse && dialect == .larder }

  private func type(of property: Property, in typeName: String? = nil) -> String {
    let member = property.isHeldAsOptional ? storage(of: property) : property.member
    return "Larder._type(of: { (model: \(typeName ?? name)) in model.\(member) })"
  }

  private func codec(for property: Property, in typeName: String? = nil) -> String {
    "Larder.\(property.isHeldAsOptional ? "_requiredCodec" : "_codec")(for: \(type(of: property, in: typeName)))"
  }
}
