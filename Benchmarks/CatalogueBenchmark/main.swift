import BenchmarkHarness

let benchmark = Benchmark(usualSize: 200_000, usualRounds: 15)
var questions = try Questions(for: benchmark)
try questions.askAll()
for style in Questions.styles {
  for name in questions.names {
    benchmark.headline(name, style, against: Questions.peer)
  }
  benchmark.headline(geometricMeanOf: style)
}
try benchmark.finish()
