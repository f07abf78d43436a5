import TestSupport
import Testing

/// The pauses make a pipe run dry or fill up. No result depends on their length.
@Suite(.enabled(if: Shell.has("perl"))) struct PipeTests {
  /// A prefix that runs a command with `handle` set not to block, after the Perl code `then`.
  private func unblocking(_ handle: String, then: String = "") -> String {
    "perl -MFcntl -e 'fcntl(\(handle), F_SETFL, O_NONBLOCK) or die; \(then); exec @ARGV'"
  }

  @Test(arguments: ["dump s t --format jsonl", "dump s t --format jsonl -o /dev/fd/1", "query s t"])
  func outputWaitsForAPipeThatDoesNotBlock(words: String) throws {
    try Shell().run(
      """
      numbered 4000 > t.json; larder load s t.json
      \(unblocking("STDOUT")) larder \(words) | { sleep 0.3; cmp - t.json; }
      \(unblocking("STDOUT")) larder \(words) | sleep 0.3
      """)
  }

  @Test(arguments: ["-", "/dev/stdin"])
  func inputWaitsForAPipeThatDoesNotBlock(path: String) throws {
    let shell = try Shell()
    try shell.run(
      """
      { sleep 0.3; printf '{"id"'; sleep 0.1; echo ':1}'; } |
        \(unblocking("STDIN")) larder load s \(path) --collection t
      """)
    #expect(try shell.documents() == [#"{"id":1}"#])
  }

  @Test func aMessageWaitsForAFullPipeThatDoesNotBlock() throws {
    let filled = unblocking("STDERR", then: #"1 while syswrite(STDERR, "\n")"#)
    let result = try Shell().run(
      "numbered 1 > t.json; \(filled) larder load s t.json 2>&1 | { sleep 0.3; cat; }")
    #expect(result.lines.last == "Loaded 1 document into 1 collection of s.")
  }

  @Test(arguments: ["/dev/stdin", "/dev/fd/0"])
  func aDescriptorIsReadFromItsOffset(path: String) throws {
    let shell = try Shell()
    try shell.run("numbered 3 > in; { read -r first; larder load s \(path) --collection t; } < in")
    #expect(try shell.documents().count == 2)
  }

  @Test func aDescriptorMayBeASocket() throws {
    let shell = try Shell()
    try shell.run(
      """
      perl -MSocket -e 'socketpair(A, B, AF_UNIX, SOCK_STREAM, 0); syswrite(A, q({"id":1})); close A;
        open(STDIN, "<&B"); exec @ARGV' larder load s /dev/stdin --collection t
      """)
    #expect(try shell.documents() == [#"{"id":1}"#])
  }

  @Test(arguments: [("3>&-", "is not open"), ("3> out", "not open for reading")])
  func aDescriptorThatCannotBeReadIsRefused(redirection: String, phrase: String) throws {
    try Shell().refuse("larder load s /dev/fd/3 --collection t \(redirection)", saying: phrase)
  }
}
