// swift-tools-version: 6.3
import CompilerPluginSupport
import Foundation
import PackageDescription

// docs/architecture.md draws these targets. Each group below uses only those before it.

// MARK: Where the macros get swift-syntax

/// The directory of the swift-syntax libraries that a Linux toolchain ships, found from the
/// manifest's own process. Linking them spares every user a download and minutes of compiling.
let toolchainSyntax: String? = {
  let suffix = "/pm/ManifestAPI/libPackageDescription.so"
  guard let maps = try? FileHandle(forReadingAtPath: "/proc/self/maps")?.readToEnd(),
    let line = String(decoding: maps, as: UTF8.self).split(separator: "\n")
      .first(where: { $0.hasSuffix(suffix) }),
    let start = line.firstIndex(of: "/")
  else { return nil }
  let directory = line[start...].dropLast(suffix.count) + "/host"
  return FileManager.default.fileExists(atPath: directory + "/libSwiftSyntax.so")
    ? String(directory) : nil
}()

func syntaxProducts(_ names: String...) -> [Target.Dependency] {
  names.map {
    .product(
      name: $0, package: "swift-syntax",
      condition: toolchainSyntax == nil ? nil : .when(traits: ["PackageSyntax"]))
  }
}

let syntaxSwiftSettings: [SwiftSetting] =
  toolchainSyntax.map {
    [
      .unsafeFlags(["-I", $0], .when(traits: ["ToolchainSyntax"])),
      .define("TOOLCHAIN_SYNTAX", .when(traits: ["ToolchainSyntax"])),
    ]
  } ?? []

/// Optimising the macros would take a release build longer than they ever run for.
let macroSettings: [SwiftSetting] =
  syntaxSwiftSettings + [.unsafeFlags(["-Onone"], .when(configuration: .release))]

let syntaxLinkerSettings: [LinkerSetting] =
  toolchainSyntax.map {
    [
      .unsafeFlags(
        ["-L", $0, "-Xlinker", "-rpath", "-Xlinker", $0], .when(traits: ["ToolchainSyntax"]))
    ]
  } ?? []

// MARK: Larder

/// A system library, with its package on Debian and its formula in Homebrew.
func library(_ name: String, pkgConfig: String? = nil, apt: String, brew: String? = nil) -> Target {
  .systemLibrary(
    name: name, pkgConfig: pkgConfig, providers: [.apt([apt])] + (brew.map { [.brew([$0])] } ?? []))
}

let core: [Target] = [
  library("CLarderLMDB", pkgConfig: "lmdb", apt: "liblmdb-dev", brew: "lmdb"),
  library("CLarderZlib", apt: "zlib1g-dev"),
  .target(name: "CLarderText"),
  .target(name: "LarderPlatform"),
  .target(name: "LarderLMDB", dependencies: ["CLarderLMDB", "LarderPlatform"]),
  .target(name: "LarderJSON", dependencies: ["CLarderText", "LarderPlatform"]),
  .target(name: "LarderEngine", dependencies: ["LarderJSON", "LarderLMDB", "LarderPlatform"]),
  .target(
    name: "LarderTransfer", dependencies: ["CLarderZlib", "LarderEngine"],
    linkerSettings: [.linkedLibrary("iconv", .when(platforms: [.macOS]))]),
  .target(name: "LarderSyntaxCheck", swiftSettings: syntaxSwiftSettings),
  .macro(
    name: "LarderMacros",
    dependencies: ["LarderSyntaxCheck"]
      + syntaxProducts("SwiftCompilerPlugin", "SwiftParser", "SwiftSyntaxMacros"),
    swiftSettings: macroSettings, linkerSettings: syntaxLinkerSettings),
  .target(
    name: "Larder", dependencies: ["LarderEngine", "LarderJSON", "LarderMacros", "LarderTransfer"]),
]

// MARK: The other products
// Each has an engine, which knows no models and so also serves the tool.

let search: [Target] = [
  library("CLarderUnicode", apt: "libutf8proc-dev", brew: "utf8proc"),
  library("CLarderStemmer", apt: "libstemmer-dev", brew: "snowball"),
  .target(name: "CLarderVectors"),
  .target(
    name: "LarderSearchEngine",
    dependencies: ["CLarderStemmer", "CLarderUnicode", "CLarderVectors", "LarderEngine"]),
  .target(name: "LarderSearch", dependencies: ["Larder", "LarderSearchEngine"]),
]

let backup: [Target] = [
  library("CLarderCurl", apt: "libcurl4-openssl-dev", brew: "curl"),
  .target(
    name: "LarderBackupEngine", dependencies: ["CLarderZlib", "LarderEngine"]),
  .target(name: "LarderS3", dependencies: ["CLarderCurl", "LarderBackupEngine"]),
  .target(name: "LarderBackup", dependencies: ["Larder", "LarderBackupEngine", "LarderS3"]),
]

// Linux has libpq in the usual places. Asking pkg-config there would warn every consumer who lacks it.
#if os(Linux)
  let libpqConfig: String? = nil
#else
  let libpqConfig: String? = "libpq"
#endif

let postgres: [Target] = [
  library("CLarderPostgres", pkgConfig: libpqConfig, apt: "libpq-dev", brew: "libpq"),
  .target(name: "LarderPostgresEngine", dependencies: ["CLarderPostgres", "LarderEngine"]),
  .target(name: "LarderPostgres", dependencies: ["Larder", "LarderPostgresEngine"]),
]

/// This one is only spellings, and needs none.
let swiftData: [Target] = [
  .target(name: "LarderSwiftData", dependencies: ["Larder", "LarderMacros"])
]

// MARK: The tool

let tool: [Target] = [
  library("CLarderHTTP", apt: "libmicrohttpd-dev", brew: "libmicrohttpd"),
  .target(name: "LarderPage", path: "Tools/LarderPage", exclude: ["page", "tsconfig.json"]),
  .target(
    name: "LarderCommands",
    dependencies: ["LarderBackupEngine", "LarderPage", "LarderSearchEngine", "LarderTransfer"],
    path: "Tools/LarderCommands"),
  .executableTarget(name: "LarderTool", dependencies: ["LarderCommands"], path: "Tools/LarderTool"),
  .executableTarget(
    name: "LarderNetworkTool",
    dependencies: ["CLarderHTTP", "LarderCommands", "LarderPostgresEngine", "LarderS3"],
    path: "Tools/LarderNetworkTool"),
]

// MARK: The manual's examples

func example(_ name: String, in folder: String, of product: Target.Dependency = "Larder") -> Target
{
  .executableTarget(name: name, dependencies: [product], path: "docs/examples/" + folder)
}

let examples: [Target] = [
  example("quick-start", in: "QuickStart"),
  example("unit-of-work", in: "UnitOfWork"),
  example("tour", in: "Tour"),
  example("recipes", in: "Recipes"),
  example("notes-service", in: "NotesService"),
  example("film-questions", in: "FilmQuestions", of: "LarderSearch"),
  example("film-search", in: "FilmSearch", of: "LarderSearch"),
  example("shop-backup", in: "Backup", of: "LarderBackup"),
  example("many-machines", in: "ManyMachines", of: "LarderPostgres"),
  example("from-swiftdata", in: "FromSwiftData", of: "LarderSwiftData"),
  .target(name: "ModelStyles", dependencies: ["Larder"], path: "docs/examples/ModelStyles"),
]

// MARK: Tests

/// What the tests share, and the programs that they run.
let testSupport: [Target] = [
  .target(
    name: "TestSupport", dependencies: ["LarderEngine", "LarderJSON"], path: "Tests/TestSupport"),
  .target(name: "Expectations", dependencies: ["Larder"], path: "Tests/Expectations"),
  .target(name: "WriteRecorder", path: "Tests/WriteRecorder"),
  .executableTarget(
    name: "soak",
    dependencies: [
      "LarderBackup", "LarderPostgres", "LarderSearch", "TestSupport", "WriteRecorder",
    ],
    path: "Tests/Soak",
    exclude: ["run.sh"]),
  .target(name: "AllocationCounter", path: "Tests/AllocationCounter"),
  .executableTarget(
    name: "context-loops", dependencies: ["AllocationCounter", "LarderSearch", "TestSupport"],
    path: "Tests/ContextLoops"),
  .executableTarget(
    name: "hold-lock", dependencies: ["CLarderLMDB", "LarderEngine"], path: "Tests/HoldLock"),
  .target(name: "SearchOracle", dependencies: ["LarderSearchEngine"], path: "Tests/SearchOracle"),
  .target(
    name: "FuzzTargets", dependencies: ["LarderSearch", "SearchOracle"], path: "Tests/FuzzTargets"
  ),
]

let tests: [Target] = [
  .testTarget(
    name: "TrustTests",
    dependencies: [
      "CLarderLMDB", "Expectations", "FuzzTargets", "Larder", "LarderTool", "TestSupport",
    ],
    exclude: ["Fixtures"]),
  .testTarget(name: "LarderJSONTests", dependencies: ["LarderJSON", "TestSupport"]),
  .testTarget(name: "LarderLMDBTests", dependencies: ["LarderLMDB", "TestSupport"]),
  .testTarget(
    name: "LarderTests",
    dependencies: ["Expectations", "LarderPostgres", "LarderTool", "ModelStyles", "TestSupport"]),
  .testTarget(
    name: "LarderEngineTests", dependencies: ["LarderEngine", "LarderTransfer", "TestSupport"]),
  .testTarget(
    name: "LarderSearchTests",
    dependencies: ["Expectations", "LarderSearch", "LarderTool", "SearchOracle", "TestSupport"]),
  .testTarget(
    name: "LarderBackupTests",
    dependencies: ["Expectations", "LarderBackup", "LarderSearch", "LarderTool", "TestSupport"],
    exclude: ["Fixtures"]),
  .testTarget(
    name: "LarderPostgresTests",
    dependencies: ["Expectations", "LarderPostgres", "LarderSearch", "LarderTool", "TestSupport"],
    exclude: ["Fixtures"]),
  .testTarget(
    name: "LarderSwiftDataTests",
    dependencies: ["Expectations", "LarderSwiftData", "TestSupport"]),
  .testTarget(
    name: "ManualTests",
    dependencies: [
      "LarderBackup", "LarderPostgres", "LarderSearch", "LarderSwiftData", "TestSupport",
    ]),
  .testTarget(name: "LarderMacrosTests", dependencies: ["LarderSwiftData", "TestSupport"]),
  .testTarget(
    name: "LarderToolTests", dependencies: ["LarderEngine", "LarderTool", "TestSupport"]),
]

// MARK: The package

let package = Package(
  name: "Larder",
  platforms: [.macOS(.v15)],
  products: [
    // The engine is named so that `make api-check` covers the public types that Larder passes on.
    .library(name: "Larder", targets: ["Larder", "LarderEngine"]),
    .library(name: "LarderSearch", targets: ["LarderSearch", "LarderSearchEngine"]),
    .library(name: "LarderBackup", targets: ["LarderBackup", "LarderBackupEngine"]),
    .library(name: "LarderPostgres", targets: ["LarderPostgres"]),
    .library(name: "LarderSwiftData", targets: ["LarderSwiftData"]),
    .library(name: "LarderJSON", targets: ["LarderJSON"]),
    .executable(name: "larder", targets: ["LarderTool"]),
    // `larder` runs it for the commands that use a network.
    .executable(name: "larder-network", targets: ["LarderNetworkTool"]),
  ],
  traits: [
    .default(enabledTraits: ["ToolchainSyntax"]),
    .trait(
      name: "ToolchainSyntax", description: "Build the macros with the toolchain's swift-syntax."),
    .trait(name: "PackageSyntax", description: "Build the macros with the swift-syntax package."),
  ],
  dependencies: [
    .package(url: "https://github.com/swiftlang/swift-syntax.git", "600.0.0"..<"605.0.0")
  ],
  targets: Array(
    [core, search, backup, postgres, swiftData, tool, examples, testSupport, tests].joined()),
  cxxLanguageStandard: .cxx17
)

// MARK: Only on request

// The macros must not be instrumented, so the fuzzer's flags go on each target that it runs.
if Context.environment["LARDER_FUZZ"] != nil {
  let fuzzed = [
    "LarderJSON", "LarderEngine", "LarderTransfer", "Larder", "LarderSearchEngine", "LarderSearch",
    "FuzzTargets",
  ]
  for target in package.targets where fuzzed.contains(target.name) {
    target.swiftSettings = [.unsafeFlags(["-sanitize=fuzzer,address"])]
  }
}

// The benchmarks link their peers, which nobody else should have to install.
if Context.environment["LARDER_BENCHMARKS"] != nil {
  package.targets += [
    .systemLibrary(name: "CSQLite", path: "Benchmarks/Peers/CSQLite"),
    .target(
      name: "SimdjsonPeer", path: "Benchmarks/Peers/Simdjson",
      linkerSettings: [.linkedLibrary("simdjson")]),
    .target(
      name: "SQLitePeer", dependencies: ["BenchmarkHarness", "CSQLite"],
      path: "Benchmarks/Peers/SQLite"),
    .target(
      name: "BenchmarkHarness", dependencies: ["AllocationCounter"], path: "Benchmarks/Harness"),
    .executableTarget(
      name: "codec-benchmark", dependencies: ["BenchmarkHarness", "Larder", "SimdjsonPeer"],
      path: "Benchmarks/CodecBenchmark"),
    .executableTarget(
      name: "store-benchmark",
      dependencies: ["BenchmarkHarness", "CLarderLMDB", "Larder", "SQLitePeer"],
      path: "Benchmarks/StoreBenchmark"),
    .executableTarget(
      name: "catalogue-benchmark", dependencies: ["BenchmarkHarness", "Larder", "SQLitePeer"],
      path: "Benchmarks/CatalogueBenchmark"),
    .executableTarget(
      name: "search-benchmark", dependencies: ["BenchmarkHarness", "LarderSearch", "SQLitePeer"],
      path: "Benchmarks/SearchBenchmark"),
    .executableTarget(
      name: "tool-benchmark", dependencies: ["BenchmarkHarness", "Larder"],
      path: "Benchmarks/ToolBenchmark"),
    .target(
      name: "BenchmarkShop", dependencies: ["BenchmarkHarness", "Larder"], path: "Benchmarks/Shop"),
    .executableTarget(
      name: "backup-benchmark", dependencies: ["BenchmarkShop", "LarderBackup"],
      path: "Benchmarks/BackupBenchmark"),
    .executableTarget(
      name: "postgres-benchmark",
      dependencies: ["BenchmarkShop", "CLarderPostgres", "LarderPostgres"],
      path: "Benchmarks/PostgresBenchmark"),
    .executableTarget(name: "benchmark-chart", path: "Benchmarks/Chart"),
  ]
}
