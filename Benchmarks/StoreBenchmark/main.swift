import BenchmarkHarness

let benchmark = Benchmark(usualSize: 100_000, usualRounds: 7)
try benchmark.compareQueryScaling()
try benchmark.compareContext("class", TrackedMember.init)
try benchmark.compareContext("struct") { $0 }
try benchmark.compareSaveScaling()
try benchmark.finish()
