// swift-tools-version: 6.2
import PackageDescription

let package = Package(
  name: "Larder",
  platforms: [.macOS(.v15)],
  products: [
    .library(name: "LarderJSON", targets: ["LarderJSON"])
  ],
  targets: [
    .target(name: "LarderJSON"),
    .systemLibrary(
      name: "CLMDB", pkgConfig: "lmdb", providers: [.apt(["liblmdb-dev"]), .brew(["lmdb"])]),
    .target(name: "LarderLMDB", dependencies: ["CLMDB"]),
    //LIB

    .target(name: "BenchmarkHarness", path: "Benchmarks/Harness"),
    .executableTarget(
      name: "codec-benchmark", dependencies: ["BenchmarkHarness", "LarderJSON"],
      path: "Benchmarks/CodecBenchmark"),
    //BENCH

    .target(name: "TestSupport", path: "Tests/TestSupport"),
    .testTarget(name: "LarderJSONTests", dependencies: ["LarderJSON", "TestSupport"]),
    //TEST
  ]
)
