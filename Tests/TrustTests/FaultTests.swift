import Foundation
import Larder
import TestSupport
import Testing

@Model private struct Row { var id: Int }

private func works(_ script: String) -> Bool {
  (try? Subprocess.shell(script, in: TemporaryDirectory()).status) == 0
}

@Suite struct FaultTests {
  private static let canMount: Bool = works("unshare -rm mount -t tmpfs none .")

  /// Root may write anything, so it gives that power up.
  private static let unprivileged: String =
    geteuid() == 0 ? "setpriv --bounding-set -all --inh-caps -all" : ""

  private func lines(of script: String) throws -> [String] {
    let result = try Subprocess.shell("set -e\n" + script, in: TemporaryDirectory())
    #expect(result.status == 0, "\(result.output)\(result.errors)")
    return result.lines
  }

  @Test(.enabled(if: canMount, "It needs a mount namespace.")) func aFullDiskIsNamedAndPasses()
    throws
  {
    let lines = try lines(
      of:
        "mkdir disk; unshare -rm sh -c 'mount -t tmpfs -o size=4m none disk && soak full-disk disk'"
    )
    #expect(lines.count == 5 && lines.last == "recovered")
    #expect(
      lines.dropLast().allSatisfy { $0.hasPrefix("full: ") && $0.contains("No space left") },
      "\(lines)")
  }

  @Test(
    .enabled(if: Subprocess.isInstalled("prlimit"), "It needs prlimit."),
    arguments: [("file-size-limit", "File too large"), ("address-space-limit", "ulimit -v")])
  func aLimitOfTheProcessIsNamedAndPasses(fault: String, cause: String) throws {
    let lines = try lines(of: "soak \(fault) store")
    #expect(
      lines.count == 2 && lines[0].hasPrefix("full: ") && lines[0].contains(cause)
        && lines[1] == "recovered", "\(lines)")
  }

  @Test(.enabled(if: canMount, "It needs a mount namespace."))
  func aReadOnlyVolumeCanBeReadAndNotWritten() throws {
    let script = """
      mkdir disk; echo '{"id":1}' >t.json; larder load disk/s t.json
      unshare -rm sh -c 'mount --bind -o ro disk disk; larder get disk/s t 1; larder delete disk/s t 1 2>&1; larder load disk/new t.json 2>&1; true'
      larder delete disk/s t 1; larder verify disk/s
      """
    let lines = try lines(of: script)
    #expect(
      lines.first == #"{"id":1}"# && lines.count { $0.contains("Read-only file system") } == 2,
      "\(lines)")
  }

  @Test(.enabled(if: works("\(unprivileged) true"), "It needs setpriv."))
  func withoutPermissionAStoreIsReadOnlyWhileNobodyCanWriteIt() throws {
    let script = """
      other() { \(Self.unprivileged) larder "$@" 2>&1 || echo "status $?"; }
      await() { for _ in $(seq 6000); do [ -s "$1" ] && return; sleep 0.01; done; return 1; }
      echo '{"id":0}' | larder load s --collection t; larder changes s --enable; echo '{"id":1}' | larder load s --collection t
      larder changes s --follow >first & await first
      chmod 400 s/*; chmod 500 s
      other get s t 1 | cut -c 1-43
      kill -9 $!; wait $! || true
      \(Self.unprivileged) larder changes s --follow >second & await second
      other get s t 1; other delete s t 1
      chmod 000 s; other get s t 1
      chmod 700 s; chmod 600 s/*
      other delete s t 1 | cut -c 1-43
      kill -9 $!; wait $! || true
      other delete s t 1
      """
    let busy = "larder: s is open in another process, and o"
    let lines = try lines(of: script).filter { !$0.hasPrefix("Run both") }
    #expect(
      lines == [
        busy, "status 1", #"{"id":1}"#, "larder: s: opening for writing: Permission denied",
        "status 1",
        "larder: s: opening the directory: Permission denied", "status 1", busy, "status 1",
        "Deleted 1 document from t.",
      ])
  }

  @Test(.enabled(if: works("\(unprivileged) true"), "It needs setpriv."))
  func aDirectoryThatCannotBeSyncedIsAnErrorAndGainsNothing() throws {
    let script = """
      echo '{"id":1}' >t.json; larder load s t.json; mkdir blind; chmod 300 blind
      for command in "load blind/s t.json" "backup s blind/b" "dump s -o blind/d"; do
        \(Self.unprivileged) larder $command 2>&1 | grep -c 'sync.*Permission denied'
      done
      chmod 700 blind; ls -A blind
      """
    #expect(try lines(of: script) == ["1", "1", "1"])
  }

  @Test func aToolWithClosedDescriptorsLeavesTheStoreAloneAndFails() throws {
    let script = """
      echo '{"id":1}' >t.json; larder load s t.json
      larder verify s <&- >&- 2>&-; larder dump s >&- 2>&- || echo failed
      larder load s --collection t <&- 2>&- || echo failed; larder get s t 1
      """
    #expect(try lines(of: script) == ["failed", "failed", #"{"id":1}"#])
  }

  @Test func runningOutOfReaderSlotsIsAnErrorThatPasses() throws {
    let store = try DocumentStore.temporary(for: Row.self)
    var depth = 0
    func nest() throws {
      try store.read { _ in
        depth += 1
        try nest()
      }
    }
    let error = #expect(throws: StoreError.self) { try nest() }
    #expect(error?.code == .busy && depth >= 1024)
    try store.write { try $0.insert(Row(id: 1)) }
    #expect(try store.read { try $0.count(Row.self) } == 1 && store.verify().problems == [])
  }
}
