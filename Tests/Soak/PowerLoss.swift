import Foundation
import Larder
import Synchronization
import TestSupport
import WriteRecorder

private enum Event {
  /// Part of one write, within one 512-byte sector, which a disk writes whole or not at all.
  case wrote(offset: Int, bytes: [UInt8])
  /// Every write so far is durable.
  case synced
  /// The last write is durable, and says nothing about those before it.
  case lastWriteSynced
  case acknowledged(String)
}

private let events: Mutex<[Event]> = Mutex([])

/// What a workload did to a data file, from which the disk after a power cut can be made.
private struct Recording {
  let before: [UInt8]
  let log: [Event]

  init(syncing: Bool, seed: UInt64) async throws {
    let directory = try TemporaryDirectory()
    let (path, file) = (directory.path("store"), directory.path("store/data.mdb"))
    try Ledger.create(at: path)
    before = Array(try Data(contentsOf: URL(filePath: file)))
    // Every later open in this process shares this one's environment, and so its way of syncing.
    let engine = try Engine(path: path, mode: syncing ? .existing : .unsynced)
    let observer = write_observer(
      wrote: { offset, bytes, count, isDurable in
        var (offset, rest) = (Int(offset), UnsafeRawBufferPointer(start: bytes, count: count)[...])
        while !rest.isEmpty, case let piece = Array(rest.prefix(512 - offset % 512)) {
          events.withLock { [offset] in
            $0 += [.wrote(offset: offset, bytes: piece)] + (isDurable ? [.lastWriteSynced] : [])
          }
          (offset, rest) = (offset + piece.count, rest.dropFirst(piece.count))
        }
      }, synced: { events.withLock { $0.append(.synced) } })
    events.withLock { $0 = [] }
    try require(record_writes(file, observer), "the data file cannot be recorded")
    var random = SeededGenerator(seed: seed)
    for work in [
      Work.write, .write, .write, .group, .group, .context, .context, .load, .index, .migration,
    ].shuffled(using: &random) {
      try await work.step(at: path, in: Ledger.open(path)) { line in
        events.withLock { $0.append(.acknowledged(line)) }
      }
    }
    engine.close()
    _ = record_writes(file, write_observer())
    log = events.withLock { $0 }
    let replayed = disk(afterEvents: log.count, keepingOneIn: 1, using: &random, reorders: false)
      .bytes
    try require(
      replayed.elementsEqual(Data(contentsOf: URL(filePath: file))), "the recorder missed a write")
  }

  /// The file as a cut would leave it: what was synced, and some of the rest in any order.
  func disk(
    afterEvents count: Int, keepingOneIn odds: Int, using random: inout SeededGenerator,
    reorders: Bool = true
  ) -> (
    bytes: [UInt8], acknowledged: [String]
  ) {
    var (bytes, acknowledged) = (before, [String]())
    var unsynced: [(offset: Int, bytes: [UInt8])] = []
    func apply(_ writes: some Sequence<(offset: Int, bytes: [UInt8])>) {
      for (offset, piece) in writes {
        bytes += repeatElement(0, count: max(0, offset + piece.count - bytes.count))
        bytes.replaceSubrange(offset..<offset + piece.count, with: piece)
      }
    }
    for event in log.prefix(count) {
      switch event {
      case .wrote(let offset, let bytes): unsynced.append((offset, bytes))
      case .lastWriteSynced: apply([unsynced.removeLast()])
      case .acknowledged(let line): acknowledged.append(line)
      case .synced:
        apply(unsynced)
        unsynced = []
      }
    }
    let kept = unsynced.filter { _ in random.oneIn(odds) }
    apply(reorders ? kept.shuffled(using: &random) : kept)
    return (bytes, acknowledged)
  }

  /// Half the cuts fall anywhere, and half just around a sync or an acknowledgement, where few events are.
  func randomCut(using random: inout SeededGenerator) -> Int {
    let marks = log.indices.filter { if case .wrote = log[$0] { false } else { true } }
    return random.oneIn(2) ? random.int(0...log.count) : random.pick(marks) + random.int(0...1)
  }
}

/// Returns what was wrong after each replay that failed.
private func replay(count: Int, syncing: Bool, seed: UInt64) async throws -> [String] {
  var failures: [String] = []
  for start in stride(from: 0, to: count, by: 100) {
    let recording = try await Recording(syncing: syncing, seed: seed &+ UInt64(start))
    var random = SeededGenerator(seed: seed &+ UInt64(start))
    for round in start..<min(start + 100, count) {
      let (cut, odds) = (recording.randomCut(using: &random), random.pick([1, 2, 2, 1000]))
      let disk = recording.disk(afterEvents: cut, keepingOneIn: odds, using: &random)
      let directory = try TemporaryDirectory()
      try directory.write(disk.bytes, to: "data.mdb")
      do {
        try Ledger.check(at: directory.url.path, has: disk.acknowledged)
        try await Work.write.step(at: "", in: Ledger.open(directory.url.path)) { _ in }
      } catch {
        failures.append("replay \(round) of seed \(seed): \(error)")
      }
    }
  }
  return failures
}

/// Replays recorded writes up to a power cut. An unsynced store is the control, which must fail.
func soakPowerLoss(count: Int, seed: UInt64) async throws {
  let failures = try await replay(count: count, syncing: true, seed: seed)
  try require(failures.isEmpty, failures[0])
  let controls = max(10, count / 10)
  let caught = try await replay(count: controls, syncing: false, seed: seed).count
  try require(caught > 0, "the control, which never syncs, was not caught")
  say(
    "power: \(count) replays kept every acknowledged write; \(caught) of \(controls) replays of an unsynced store did not"
  )
}
