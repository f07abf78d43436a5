import BenchmarkHarness

let benchmark = Benchmark(usualSize: 5000, usualRounds: 41)
try benchmark.compareCoders("small", count: benchmark.size, Person.init, direct: DirectPerson.self)
try benchmark.compareCoders(
  "nested", count: benchmark.size / 10, Order.init, direct: DirectOrder.self)
try benchmark.compareCoders(
  "numeric", count: benchmark.size / 100, Series.init, direct: DirectSeries.self)
try benchmark.finish()
