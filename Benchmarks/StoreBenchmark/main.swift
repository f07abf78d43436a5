import BenchmarkHarness

let benchmark = Benchmark(usualSize: 200_000, usualRounds: 7)
try benchmark.compareStores()
try benchmark.compareFlatModels()
try benchmark.compareCommits()
try benchmark.compareRandomIDs()
try benchmark.compareLargeDocuments()
try benchmark.compareTraversal()
try benchmark.compareReadersBesideWriter()
try benchmark.compareContext("class", TrackedMember.init)
try benchmark.compareContext("struct") { $0 }
try benchmark.compareSaveScaling()
try benchmark.compareScaling()

benchmark.headline("point read", Name.model, against: Name.raw)
benchmark.headline("point read", Name.model, against: Name.typed)
benchmark.headline("scan", Name.model, against: Name.foundation)
benchmark.headline("scan", Name.model, against: Name.typed)
benchmark.headline("lookup", Name.model, against: Name.typed)
for name in ["flat point read", "flat scan", "flat lookup", "flat fetch", "100 KB point read"] {
  benchmark.headline(name, Name.model, against: Name.typed)
}
benchmark.headline("flat fetch", Name.model, against: Name.foundationAlone)
benchmark.headline("bulk insert", Name.model, against: Name.raw)
benchmark.headline("bulk insert", Name.model, against: Name.rawUnsorted)
benchmark.headline("bulk insert", Name.model, against: Name.typed)
benchmark.headline("bulk insert", Name.model, against: Name.typedIndexedLast)
for name in ["random insert", "update", "delete", "single commit"] {
  benchmark.headline(name, Name.model, against: Name.typed)
}
benchmark.headline("64 writers", Name.model, against: Name.typed)
benchmark.headline("64 writers", Name.model, against: Name.raw)
for name in ["Larder links", "Larder relationships", "Larder ModelContext"] {
  benchmark.headline("traversal", name, against: Name.typed)
}
for name in ["class insert", "class fetch", "struct insert", "struct fetch"] {
  benchmark.headline(name, "ModelContext", against: "DocumentStore")
}
benchmark.headline("save one change", "all loaded", against: "one loaded")
for name in ["x10 insert", "x10 point read", "x10 scan", "x10 lookup"] {
  benchmark.headline(name, Name.tenfold(Name.model), against: Name.model)
}
try benchmark.finish()
