import Larder

@Model struct Novel {
  @Attribute(.unique) var title: String
  @Attribute(.indexed) var year: Int
}

let store = try DocumentStore(path: "library.larder", for: Novel.self)
try store.write { tx in
  try tx.insert(Novel(title: "The Dispossessed", year: 1974))
  try tx.insert(Novel(title: "Lavinia", year: 2008))
}
let recent = try store.read { tx in try tx.fetch(Novel.where(\.year >= 1990).sorted(by: \.year)) }
print(recent.map(\.title))  // ["Lavinia"]
