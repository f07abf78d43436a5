import Foundation
import Larder

let slow = Migration("count") { store in
  print("migrating")
  usleep(200_000)
  try store.transform("Counter") { $0["runs"] = JSONValue(($0["runs"]?.int ?? 0) + 1) }
}
_ = try DocumentStore(path: CommandLine.arguments[2], for: [], migrations: [slow])
