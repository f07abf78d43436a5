import Foundation
import TestSupport
import Testing

@Suite struct ChangesTests {
  private func withoutPositions(_ lines: [String]) -> [String] {
    lines.map { $0.replacing(/"seq":\d+,/, with: "") }
  }

  @Test func theToolKeepsAndPrintsTheLog() throws {
    let shell = try Shell()
    try shell.load(#"[{"id":"old"}]"#)
    try shell.refuse("larder changes s", saying: "larder changes s --enable")
    try shell.refuse("larder changes s --keep 5", saying: "keeps no change log")
    try shell.run("larder changes s --enable")
    try shell.load(#"[{"id":"old","v":1},{"id":7}]"#, "--on-conflict replace")
    try shell.load(#"[{"a":1,"b":"x"}]"#, as: "pairs", "--id a,b")
    try shell.run("larder delete s t 7")
    let lines = try shell.run("larder changes s --since 0").lines
    #expect(
      Set(withoutPositions(lines)) == [
        #"{"op":"update","collection":"t","id":"old"}"#,
        #"{"op":"insert","collection":"t","id":7}"#,
        #"{"op":"insert","collection":"pairs","id":[1,"x"]}"#,
        #"{"op":"delete","collection":"t","id":7}"#,
      ])
    let second = try #require(lines[1].firstMatch(of: /^\{"seq":(\d+),/)?.1)
    #expect(
      withoutPositions(try shell.run("larder changes s --since \(second) --documents").lines) == [
        #"{"op":"insert","collection":"pairs","id":[1,"x"],"document":{"a":1,"b":"x"}}"#,
        #"{"op":"delete","collection":"t","id":7,"document":null}"#,
      ])
    #expect(try shell.run("larder changes s --keep 1; larder changes s").lines == [lines[3]])
    try shell.refuse("larder changes s --since \(second)", saying: "Start over")
    try shell.refuse("larder changes s --keep 0", status: 2)
    try shell.refuse("larder changes s --disable --follow", status: 2)
    try shell.refuse("larder changes s --disable; larder changes s", saying: "keeps no change log")
  }

  @Test func followingEndsWhenItsReaderLeaves() throws {
    let shell = try Shell()
    try shell.load("[]")
    let script = """
      larder changes s --enable
      (sleep 0.1; echo '{"id":1}' | larder load s --collection t) &
      larder changes s --follow | head -1
      """
    #expect(
      withoutPositions(try shell.run(script).lines) == [#"{"op":"insert","collection":"t","id":1}"#]
    )
  }

  @Test func aFollowerThatIsKilledAndRestartedEndsWithTheSameDocuments() throws {
    let shell = try Shell()
    let script = #"""
      numbered 300 | larder load s --collection t
      larder changes s --enable
      (for round in $(seq 40); do
        seq $((round * 7)) $((round * 7 + 60)) | sed "s/.*/{\"id\":&,\"round\":$round}/" | larder load s --collection t --on-conflict replace
        larder delete s t --where "id = $((round * 5))"
      done 2>/dev/null; touch written) &
      larder dump s t --format jsonl 2>position >snapshot
      position=$(grep -o '[0-9]\+' position)
      touch followed
      resume() { { echo "$position"; grep -o '^{"seq":[0-9]*' followed | tr -dc '0-9\n'; } | tail -1; }
      until [ -e written ] && [ "$kills" -ge 5 ]; do
        larder changes s --since "$(resume)" --follow --documents >piece &
        sleep 0.05; kill -9 $!; wait $! 2>/dev/null || true
        # The follower dies with only some of what it was sent handled.
        head -n $(($(wc -l <piece) / 2)) piece >>followed
        kills=$((kills + 1))
      done
      larder changes s --since "$(resume)" --documents >>followed
      """#
    try shell.run("kills=0\n" + script)
    var replica: [Int: String] = [:]
    for line in try shell.run("cat snapshot followed").lines {
      let id = try #require(line.firstMatch(of: /"id":(\d+)/).flatMap { Int($0.1) })
      let document = line.firstMatch(of: /"document":(.*)\}$/).map { String($0.1) } ?? line
      replica[id] = document == "null" ? nil : document
    }
    #expect(try replica.sorted { $0.key < $1.key }.map(\.value) == shell.documents())
    #expect(replica.values.contains { $0.contains(#""round":40"#) })
  }
}
