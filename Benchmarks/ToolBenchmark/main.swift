import BenchmarkHarness

let benchmark = Benchmark(usualSize: 300_000, usualRounds: 5)
try benchmark.finish()
