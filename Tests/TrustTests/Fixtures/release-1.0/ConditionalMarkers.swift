// A second program on the fixture, whose markers are inside `#if`. Release 1.0 ignored them. Each
// document would be swept, refused or misread if its marker took effect.
//
// `PROGRAM STORE write` stored the documents. `PROGRAM STORE` prints them, sweeps, writes them back
// and prints them again. The compiler may warn about the markers, so no target has this file.
import Foundation
import Larder

@Model struct Lease {
  var id: Int
  #if true
    @Attribute(.expiry)
  #endif
  var ends: Date
  #if true
    @Attribute(.unique)
  #endif
  var tenant: String
  #if true
    @Attribute(.key("monthly_rent"))
  #endif
  var rent: Int = 0
  #if true
    @Transient
  #endif
  var remark: String = "lost"
  var flat: Flat
}

@Embeddable struct Flat {
  #if false
    @Transient
  #else
    @Attribute(.key("floor_number"))
  #endif
  var floor: Int = 0
}

@Model final class Permit {
  var id: Int = 0
  #if canImport(Foundation)
    @Attribute(.expiry)
  #endif
  var ends: Date = Date(timeIntervalSince1970: 0)
  #if canImport(Foundation)
    @Attribute(.unique, .key("permit_code"))
  #endif
  var code: String = "lost"
  #if canImport(Foundation)
    @Transient
  #endif
  var remark: String = "lost"

  init(id: Int) {
    self.id = id
    ends = Date(timeIntervalSince1970: 1000)
    code = "same"
    remark = "kept"
  }
}

func lease(_ id: Int) -> Lease {
  Lease(
    id: id, ends: Date(timeIntervalSince1970: 1000), tenant: "same", rent: 900, remark: "kept",
    flat: Flat(floor: 4))
}

func show(_ store: DocumentStore) throws {
  try store.read { tx in
    for lease in try tx.fetch(Lease.where(\.rent == 900)) {
      print(
        "lease", lease.id, lease.ends.timeIntervalSince1970, lease.tenant, lease.rent, lease.remark,
        lease.flat.floor)
    }
    for permit in try tx.fetch(Permit.where(\.code == "same")) {
      print("permit", permit.id, permit.ends.timeIntervalSince1970, permit.code, permit.remark)
    }
  }
}

@main enum ConditionalMarkers {
  static func main() throws {
    var options = DocumentStore.Options()
    options.sweepInterval = nil
    let store = try DocumentStore(
      path: CommandLine.arguments[1], for: Lease.self, Permit.self,
      migrations: ["Call people customers", "Count a visit"].map { Migration($0) { _ in } },
      options: options)
    guard CommandLine.arguments.last != "write" else {
      return try store.write { tx in
        for id in 1...2 {
          try tx.insert(lease(id))
          try tx.insert(Permit(id: id))
        }
      }
    }
    try show(store)
    print("swept", try store.sweep())
    try store.write { tx in
      for lease in try tx.fetch(Lease.self) { try tx.update(lease) }
      for permit in try tx.fetch(Permit.self) { try tx.update(permit) }
      try tx.insert(lease(3))
      try tx.insert(Permit(id: 3))
    }
    try show(store)
  }
}
