import Foundation
import Larder

// A struct with a UUID id, seeded from a bundled file with `store.seed(MenuItem.self, from: url)`.

extension HandWritten {
  struct MenuItem: Model, Equatable {
    var id: UUID
    var name: String
  }
}

extension Generated {
  @Model struct MenuItem: Equatable {
    var id: UUID
    var name: String
  }
}
