import BenchmarkHarness
import SimdjsonPeer

let benchmark = Benchmark(usualSize: 5000, usualRounds: 31)
let size = benchmark.size

try benchmark.compareCoders("small", as: Person.self, DirectPerson.self, ShapePerson) {
  try texts(size, Person.init(_:))
}
try benchmark.compareCoders("class", as: Person.self, PersonObject.self, ShapePerson) {
  try texts(size, Person.init(_:))
}
try benchmark.compareCoders(
  "shuffled keys", as: Person.self, DirectPerson.self, ShapePerson, encodes: false
) {
  var random = SeededGenerator()
  return try texts(size, Person.init(_:)).map { try Members($0).shuffled(using: &random) }
}
try benchmark.compareCoders(
  "unknown keys", as: Person.self, DirectPerson.self, ShapePerson, encodes: false
) {
  try texts(size, Person.init(_:)).map { try Members($0).withUnknownKeys() }
}
try benchmark.compareCoders("escapes", as: Person.self, DirectPerson.self, ShapePerson) {
  try texts(size, Person.init(awkward:)).enumerated().map {
    $0 % 2 == 0 ? $1 : escapingNonASCII($1)
  }
}
try benchmark.compareCoders("nested", as: Order.self, DirectOrder.self, ShapeOrder) {
  try texts(size / 10) { Order($0) }
}
try benchmark.compareCoders("100 KB", as: Order.self, DirectOrder.self, ShapeOrder) {
  try texts(size / 500) { Order($0, lines: 950) }
}
try benchmark.compareCoders("numeric", as: Series.self, DirectSeries.self, ShapeSeries) {
  try texts(size / 100, Series.init)
}
try benchmark.compareCoders("canada", as: Canada.self, DirectCanada.self, ShapeCanada, rounds: 15) {
  try sample("canada.json", else: Canada.generated)
}
try benchmark.compareCoders("citm", as: Catalog.self, DirectCatalog.self, ShapeCatalog) {
  try sample("citm_catalog.json", isIndented: true, else: Catalog.generated)
}

for name in ["small decode", "nested decode", "numeric decode", "small encode", "nested encode"] {
  benchmark.headline(name, Name.codable, against: Name.foundation)
}
for name in ["small decode", "class decode", "small encode", "class encode"] {
  benchmark.headline(name, Name.model, against: Name.foundation)
}
for name in ["small", "nested", "shuffled keys", "unknown keys", "escapes", "numeric", "citm"] {
  benchmark.headline(name + " decode", Name.model, against: Name.simdjson)
}
try benchmark.finish()
