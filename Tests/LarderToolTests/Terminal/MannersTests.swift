import TestSupport
import Testing

@Suite struct MannersTests {
  @Test(arguments: ["dump s", "dump s t --format jsonl", "query s t"])
  func aPipeThatClosesEndsTheToolQuietly(words: String) throws {
    let shell = try Shell()
    try shell.run("numbered 4000 | larder load s --collection t")
    let result = try shell.run("larder \(words) | head -1")
    #expect(result.lines.count == 1 && result.errors.isEmpty)
  }

  @Test(arguments: [("INT", 130), ("TERM", 143), ("HUP", 129)])
  func aSignalLeavesTheStoreAsItWasAndNoTemporaryFile(signal: String, status: Int) throws {
    // Opening the pipe returns once the load is inside its transaction.
    let interrupt = """
      set -m; mkfifo feed
      env --default-signal larder load s feed --collection t & exec 3> feed
      numbered 3000 >&3
      kill -\(signal) $!; wait $! || echo $?
      rm feed
      """
    let shell = try Shell()
    #expect(try shell.run(interrupt).lines == ["\(status)"])
    #expect(try shell.directory.names.isEmpty)
    try shell.load(#"{"id":0}"#)
    #expect(try shell.run(interrupt).lines == ["\(status)"])
    try shell.load(#"{"id":-1}"#)
    #expect(try shell.documents() == [#"{"id":-1}"#, #"{"id":0}"#])
  }

  @Test func aFailedFirstLoadLeavesNoStoreEvenInADirectoryThatExists() throws {
    let shell = try Shell()
    try shell.run("numbered 3000 > t.json; echo '[1]' > bad.json")
    try shell.refuse("larder load s t.json bad.json", saying: "Nothing was loaded.")
    try shell.refuse(
      "ulimit -f 100; larder load s t.json", saying: "larder: s: ", "Nothing was loaded.")
    #expect(try shell.directory.names == ["bad.json", "t.json"])
    try shell.refuse("mkdir s; larder load s bad.json", saying: "Nothing was loaded.")
    #expect(try shell.run("ls -A s").lines.isEmpty)
    #expect(try shell.run("larder load s/ t.json; larder query s t --count").lines == ["3000"])
  }

  @Test func messagesInAPipeAreOnlyTheSummary() throws {
    let shell = try Shell()
    let result = try shell.run("{ sleep 0.2; numbered 200; } | larder load s --collection t")
    #expect(result.output.isEmpty)
    #expect(
      result.errors
        == "t: 200 new documents, id \"id\"\nLoaded 200 documents into 1 collection of s.\n")
  }

  @Test(.enabled(if: Shell.has("script")))
  func aTerminalShowsABarWithRateAndTimeLeftAndThenErasesIt() throws {
    let shell = try Shell()
    // The bar waits a moment before it shows, so another writer makes the load a slow one.
    let screen = try shell.run(
      """
      numbered 200 > t.json; larder load s t.json; mkfifo feed
      larder load s feed --collection late & exec 3> feed
      script -qec 'echo started; larder load s t.json' /dev/null > screen 3>&- &
      await 'grep -q started screen'; sleep 1
      numbered 1 >&3; exec 3>&-; wait; cat screen
      """
    ).output
    #expect(screen.contains(/\[\?7l\[#+-*\] \d+% 64 documents, [\d,]+\/s, \d+ s left/))
    #expect(screen.contains("\r\u{1B}[Kt: 0 new documents"))
  }

  @Test func controlCharactersInNamesNeverReachTheTerminalRaw() throws {
    let shell = try Shell()
    let name = #"\u001b[2J\u009b\u202e\u0007"#
    try shell.write(#"{"a\#(name)":[{"id":"\#(name)","b\#(name)":1}]}"#, to: "t.json")
    try shell.write(#"[{"id":"\#(name)"},{"id":"\#(name)","a":1}]"#, to: "twice.json")
    try shell.write(#"{"n":1,"\#(name)":[{}]}"#, to: "wrapper.json")
    let collection = #"$'a\e[2J\xc2\x9b\xe2\x80\xae\a'"#
    for words in [
      "load s t.json", "stats s", "load s twice.json", "load s wrapper.json", #"load s $'\e[2J'"#,
      "index s \(collection) b", "dump s \(collection)x", "drop s \(collection)",
    ] {
      let text = try shell.run("larder \(words) 2>&1 || true").output
      #expect(text.contains(#"\u{1B}[2J"#) || text.contains(#"\u001b[2J"#), "\(words): \(text)")
      #expect(
        !text.unicodeScalars.contains { "\u{1B}\u{9B}\u{202E}\u{7}".unicodeScalars.contains($0) })
    }
  }
}
