import BenchmarkHarness

let benchmark = Benchmark(usualSize: 200_000, usualRounds: 7)
try benchmark.compareStores()
try benchmark.compareCommits()
try benchmark.compareRandomIDs()
try benchmark.compareLargeDocuments()
try benchmark.compareTraversal()
try benchmark.compareReadersBesideWriter()
try benchmark.compareContext("class", TrackedMember.init)
try benchmark.compareContext("struct") { $0 }
try benchmark.compareSaveScaling()
try benchmark.compareScaling()

benchmark.headline("point read", Name.model, against: Name.raw, required: 1 / 1.7)
benchmark.headline("point read", Name.model, against: Name.typed, required: 3)
benchmark.headline("scan", Name.model, against: Name.foundation, required: 13)
benchmark.headline("scan", Name.model, against: Name.typed, required: 1)
benchmark.headline("lookup", Name.model, against: Name.typed, required: 1)
benchmark.headline("bulk insert", Name.model, against: Name.raw, required: 1 / 1.3)
benchmark.headline("bulk insert", Name.model, against: Name.rawUnsorted)
benchmark.headline("bulk insert", Name.model, against: Name.typed, required: 2)
benchmark.headline("bulk insert", Name.model, against: Name.typedIndexedLast)
for name in ["random insert", "update", "delete", "single commit"] {
  benchmark.headline(name, Name.model, against: Name.typed)
}
benchmark.headline("64 writers", Name.model, against: Name.typed, required: 10)
benchmark.headline("traversal", "Larder links", against: Name.typed, required: 0.7)
for name in ["class insert", "class fetch", "struct insert", "struct fetch"] {
  benchmark.headline(name, "ModelContext", against: "DocumentStore", required: 1 / 2)
}
benchmark.headline("save one change", "all loaded", against: "one loaded", required: 1 / 1.5)
for name in ["x10 insert", "x10 point read", "x10 scan", "x10 lookup"] {
  benchmark.headline(name, Name.tenfold(Name.model), against: Name.model, required: 1 / 1.5)
}
try benchmark.finish()
