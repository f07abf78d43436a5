import Foundation

let paths = CommandLine.arguments.dropFirst()
guard !paths.isEmpty, !paths.contains(where: { $0.hasPrefix("-") }) else {
  FileHandle.standardError.write(Data("usage: benchmark-chart RESULTS.json... > chart.svg\n".utf8))
  exit(2)
}
let sections = paths.map { path in
  do {
    return try Section(contentsOf: URL(filePath: path))
  } catch {
    FileHandle.standardError.write(Data("benchmark-chart: cannot read \(path): \(error)\n".utf8))
    exit(1)
  }
}
print(Chart(sections).svg)
