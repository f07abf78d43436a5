import BenchmarkHarness

let benchmark = Benchmark(usualSize: 5000, usualRounds: 41)
try benchmark.compareCoders("small", count: benchmark.size, Person.init)
try benchmark.compareCoders("nested", count: benchmark.size / 10, Order.init)
try benchmark.compareCoders("numeric", count: benchmark.size / 100, Series.init)
try benchmark.finish()
