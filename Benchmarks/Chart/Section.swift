import Foundation

/// The headline ratios in one benchmark's `--json` output, under the name of its file.
struct Section {
  struct Headline: Decodable {
    struct Speed: Decodable {
      let median: Double
      let lowest: Double
      let highest: Double
    }

    let comparison: String
    let contender: String
    let peer: String
    let speed: Speed
  }

  private struct Report: Decodable {
    let headlines: [Headline]
  }

  let title: String
  let headlines: [Headline]

  init(contentsOf url: URL) throws {
    title = url.deletingPathExtension().lastPathComponent.capitalized
    headlines = try JSONDecoder().decode(Report.self, from: Data(contentsOf: url)).headlines
  }
}
