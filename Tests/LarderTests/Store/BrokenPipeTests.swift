import Foundation
import Larder
import TestSupport
import Testing

/// Each runs in a process of its own, which `SIGPIPE` would kill.
@Suite struct BrokenPipeTests {
  @Model struct Page {
    var id: Int
    var text: String
  }

  private static var signalIsBlocked: Bool {
    var mask = sigset_t()
    pthread_sigmask(SIG_BLOCK, nil, &mask)
    return sigismember(&mask, SIGPIPE) == 1
  }

  private static func setSignal(blocked: Bool) {
    signal(SIGPIPE, SIG_DFL)
    var mask = sigset_t()
    sigemptyset(&mask)
    sigaddset(&mask, SIGPIPE)
    pthread_sigmask(blocked ? SIG_BLOCK : SIG_UNBLOCK, &mask, nil)
  }

  /// The writing end of a pipe that has no reader.
  private static func brokenPipe() -> Int32 {
    var ends: [Int32] = [-1, -1]
    precondition(pipe(&ends) == 0)
    close(ends[0])
    return ends[1]
  }

  @Test func aDumpWhoseReaderHasLeftThrowsAndLeavesSignalsAlone() async {
    await #expect(processExitsWith: .success) {
      try TestStore.with(Page.self) { store, _ in
        Self.setSignal(blocked: false)
        expectError(.system, mentioning: "the reader left") {
          try store.dump(to: URL(filePath: "/dev/fd/\(Self.brokenPipe())"))
        }
        #expect(!Self.signalIsBlocked)
        #expect(signal(SIGPIPE, SIG_DFL) == nil)
      }
    }
  }

  @Test func aReaderMayLeaveANamedPipeInTheMiddleOfAWrite() async {
    await #expect(processExitsWith: .success) {
      try TestStore.with(Page.self) { store, test in
        try store.insert(Page(id: 1, text: String(repeating: "x", count: 1 << 20)))
        let fifo = test.directory.path("fifo")
        try #require(mkfifo(fifo, 0o600) == 0)
        Thread.detachNewThread {
          let reader = open(fifo, O_RDONLY)
          var byte: UInt8 = 0
          _ = read(reader, &byte, 1)
          close(reader)
        }
        Self.setSignal(blocked: false)
        expectError(.system, mentioning: "the reader left") {
          try store.dump(to: URL(filePath: fifo))
        }
      }
    }
  }

  @Test(arguments: [false, true])
  func aProgramThatBlocksTheSignalFindsOnlyItsOwnPending(hasOwn: Bool) async {
    await #expect(processExitsWith: .success) { [hasOwn = hasOwn as Bool] in
      try TestStore.with(Page.self) { store, _ in
        Self.setSignal(blocked: true)
        if hasOwn { raise(SIGPIPE) }
        expectError(.system) { try store.dump(to: URL(filePath: "/dev/fd/\(Self.brokenPipe())")) }
        var pending = sigset_t()
        sigpending(&pending)
        #expect((sigismember(&pending, SIGPIPE) == 1) == hasOwn)
        #expect(Self.signalIsBlocked)
        signal(SIGPIPE, SIG_IGN)
      }
    }
  }

  @Test func theDefaultErrorHandlerSurvivesAClosedPipe() async {
    await #expect(processExitsWith: .success) {
      Self.setSignal(blocked: false)
      let original = dup(STDERR_FILENO)
      dup2(Self.brokenPipe(), STDERR_FILENO)
      DocumentStore.Options().onError(CancellationError())
      dup2(original, STDERR_FILENO)
    }
  }
}
