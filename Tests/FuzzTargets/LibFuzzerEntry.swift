import Foundation

private let target: FuzzTarget = {
  guard let target = ProcessInfo.processInfo.environment["LARDER_FUZZ"].flatMap(FuzzTarget.init)
  else {
    fatalError("Set LARDER_FUZZ to one of \(FuzzTarget.allCases.map(\.rawValue)).")
  }
  return target
}()

/// Puts the seeds in the corpus, which is the last argument.
@_cdecl("LLVMFuzzerInitialize")
public func initialize() -> Int32 {
  for (number, seed) in target.seeds.enumerated() {
    try? Data(seed).write(to: URL(filePath: "\(CommandLine.arguments.last ?? ".")/seed-\(number)"))
  }
  return 0
}

@_cdecl("LLVMFuzzerTestOneInput")
public func testOneInput(_ start: UnsafeRawPointer?, _ count: Int) -> Int32 {
  target.run(Array(UnsafeRawBufferPointer(start: start, count: count)))
  return 0
}
