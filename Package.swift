// swift-tools-version: 6.2
import PackageDescription

let package = Package(
  name: "Larder",
  platforms: [.macOS(.v15)],
  products: [
    .library(name: "LarderJSON", targets: ["LarderJSON"]),
    .executable(name: "larder", targets: ["LarderTool"]),
  ],
  targets: [
    .target(name: "LarderJSON"),
    .systemLibrary(
      name: "CLMDB", pkgConfig: "lmdb", providers: [.apt(["liblmdb-dev"]), .brew(["lmdb"])]),
    .target(name: "LarderLMDB", dependencies: ["CLMDB"]),
    .systemLibrary(name: "CZlib", providers: [.apt(["zlib1g-dev"])]),
    .target(name: "LarderEngine", dependencies: ["CZlib", "LarderJSON", "LarderLMDB"]),
    .executableTarget(
      name: "LarderTool", dependencies: ["LarderEngine", "LarderJSON"], path: "Tools/LarderTool"),
    //LIB

    .target(name: "BenchmarkHarness", path: "Benchmarks/Harness"),
    .executableTarget(
      name: "codec-benchmark", dependencies: ["BenchmarkHarness", "LarderJSON"],
      path: "Benchmarks/CodecBenchmark"),
    .executableTarget(
      name: "tool-benchmark", dependencies: ["BenchmarkHarness"], path: "Benchmarks/ToolBenchmark"),
    //BENCH

    .target(name: "TestSupport", path: "Tests/TestSupport"),
    .testTarget(name: "LarderJSONTests", dependencies: ["LarderJSON", "TestSupport"]),
    .testTarget(name: "LarderLMDBTests", dependencies: ["LarderLMDB", "TestSupport"]),
    .testTarget(
      name: "LarderToolTests", dependencies: ["LarderEngine", "LarderTool", "TestSupport"]),
    //TEST
  ]
)
