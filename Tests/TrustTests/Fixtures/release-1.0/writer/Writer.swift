import Foundation
import Larder

/// The typed part of `write.sh`: `writer STORE SEED` stores the models, and prints the receipts.
@main enum Writer {
  static func main() throws {
    let store = try Release1.open(CommandLine.arguments[1], keptChanges: 50)
    try store.seed(Release1.Country.self, from: URL(filePath: CommandLine.arguments[2]))
    let memo = Release1.Memo(text: "Remember")
    try store.write { tx in
      // If the seed ran again, this one would come back.
      try tx.delete(Release1.Country.self, id: "XX")
      let groups: [[any Model]] = [
        Release1.novels, Release1.coupons, Release1.samples, Release1.liveSessions, Release1.visits,
        Release1.targets, Release1.holders, Release1.routes, Release1.atlases,
        [memo, Release1.firstTicket, Release1.Session(id: 3, token: "past")],
        [Release1.Depot(id: 1, nearStop: Release1.stop("Bern"))],
      ]
      for model in groups.joined() { try tx.insert(model) }
    }
    try Release1.insertAuthors(into: ModelContext(store))

    let receipts = try store.read { tx in
      Release1.Receipts(
        pageToken: try tx.page(Release1.novelsByYear, size: 2).next!,
        changePosition: try tx.changePosition(),
        revision: try tx.revision(of: Release1.Novel.self, id: Release1.uuid(1))!.description,
        filledReference: try tx.get(Release1.Ticket.self, id: 2)!.reference, memoID: memo.id)
    }
    try store.write { try $0.update(Release1.expiredSession) }
    try store.write { try $0.delete(Release1.Customer.self, id: 2) }
    print(String(decoding: try JSONEncoder().encode(receipts), as: UTF8.self))
  }
}
