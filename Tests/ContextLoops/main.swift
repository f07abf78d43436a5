import AllocationCounter
import Foundation
import LarderSearch
import TestSupport

// usage: context-loops COUNT [PART OF A NAME]
//
// Prints, for each loop of COUNT calls on a context: its name, the calls that it made to the storage,
// its allocations, and their bytes. It is a program of its own because it replaces `malloc`.
guard let count = CommandLine.arguments.dropFirst().first.flatMap(Int.init) else { exit(2) }
let part = CommandLine.arguments.dropFirst(2).first

for loop in Loop.all where part.map(loop.name.contains) ?? true {
  let directory = try TemporaryDirectory()
  let storage = WatchedStorage(try LMDBStorage(path: directory.path("store"), mode: .unsynced))
  var configuration = Engine.Configuration()
  configuration.kinds = IndexKinds(adding: IndexKinds.search)
  var options = DocumentStore.Options()
  (options.keptChanges, options.sweepInterval) = (loop.keptChanges, nil)
  func open() throws -> DocumentStore {
    try DocumentStore(
      Engine(storage, path: directory.path("store"), configuration: configuration),
      for: Library.models, migrations: [], options: options)
  }
  let store = try open()
  let library = try Library(filling: store, otherStore: open(), count: count)
  heap_start_counting()
  let tally = try storage.watch {
    for number in 0..<count { try loop.step(library, number) }
    if loop.saves { try library.context.save() } else { library.context.rollback() }
  }
  let heap = heap_stop_counting()
  print(loop.name, tally.calls, heap.allocations, heap.allocatedBytes, separator: "\t")
  fflush(nil)
  store.close()
  withExtendedLifetime(directory) {}
}
