/// The date field after which a collection's documents are gone.
package struct ExpiryRule: Codable, Equatable, Sendable {
  package var field: FieldPath
  package var origin: RuleOrigin

  package init(field: FieldPath, origin: RuleOrigin) {
    self.field = field
    self.origin = origin
  }
}

extension Catalog {
  /// Nothing may be able to refuse a sweep, or the deletes that cascade from one.
  func checkSweepCannotBeDenied(of expiring: CollectionRules) throws {
    var reached = [expiring.name]
    var position = 0
    while position < reached.count {
      let name = reached[position]
      position += 1
      for holder in collections {
        for link in holder.links {
          let effects = [
            (link.target == name, link.onDelete, holder.name),
            (holder.name == name, link.onOwnDelete, link.target),
          ]
          for (applies, rule, other) in effects where applies {
            if rule == .cascade && !reached.contains(other) { reached.append(other) }
            guard rule == .deny else { continue }
            let cause =
              name == expiring.name ? "expire" : "go when those of \(expiring.name) expire"
            throw StoreError(
              .invalidSchema,
              "the link on \(link.field.description.quoted) of \(holder.name) would deny deleting documents of \(name), which \(cause)",
              advice: "Make the link nullify or cascade.", collection: holder.name,
              field: link.field.description)
          }
        }
      }
    }
  }
}
