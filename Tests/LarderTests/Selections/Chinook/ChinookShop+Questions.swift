import Foundation
import Larder

extension ChinookShop {
  static var joins: [ChinookQuestion] {
    [
      ChinookQuestion(
        select: "Title",
        from: "Album JOIN Artist USING (ArtistId) WHERE Name = 'Iron Maiden' ORDER BY Title",
        tool: "Album",
        ["where": #"ArtistId->Name = "Iron Maiden""#, "sort": "Title", "select": "Title"],
        swift: Album.where(\.artist?.name == "Iron Maiden").sorted(by: \.title).select(\.title)),
      ChinookQuestion(
        select: "t.Name, Title",
        from:
          "Track t JOIN Album USING (AlbumId) JOIN Artist a USING (ArtistId) WHERE a.Name = 'Queen' ORDER BY TrackId",
        tool: "Track",
        ["where": #"AlbumId->ArtistId->Name = "Queen""#, "select": "Name,AlbumId->Title"],
        swift: Track.where(.related(\.album, .related(\.artist, \.name == "Queen"))).select(
          \.name, \.album?.title)),
      ChinookQuestion(
        select: "Name",
        from: """
          Artist WHERE ArtistId IN (SELECT ArtistId FROM Album JOIN Track USING (AlbumId) JOIN Genre g USING (GenreId)
          WHERE g.Name = 'Jazz' AND Milliseconds > 400000) ORDER BY Name
          """,
        tool: "Artist",
        [
          "where":
            #"Album(ArtistId)->Track(AlbumId)->(GenreId->Name = "Jazz" and Milliseconds > 400000)"#,
          "sort": "Name", "select": "Name",
        ],
        swift: Artist.where(
          .any(\.albums, .any(\.tracks, \.genre?.name == "Jazz" && \.length > 400_000))
        ).sorted(by: \.name).select(\.name)),
      ChinookQuestion(
        select: "ArtistId",
        from: "Artist WHERE ArtistId NOT IN (SELECT ArtistId FROM Album) ORDER BY ArtistId",
        tool: "Artist", ["where": "not Album(ArtistId)->AlbumId > 0", "select": "ArtistId"],
        swift: Artist.where(\.albums.isEmpty == true).select(\.id)),
      ChinookQuestion(
        select: "AlbumId, Title",
        from:
          "Album WHERE AlbumId NOT IN (SELECT AlbumId FROM Track WHERE Milliseconds <= 600000) ORDER BY AlbumId",
        tool: "Album",
        ["where": "not Track(AlbumId)->Milliseconds <= 600000", "select": "AlbumId,Title"],
        swift: Album.where(.all(\.tracks, \.length > 600_000)).select(\.id, \.title)),
      ChinookQuestion(
        select: "LastName",
        from: """
          Customer WHERE CustomerId IN (SELECT CustomerId FROM Invoice JOIN InvoiceLine USING (InvoiceId)
          JOIN Track USING (TrackId) JOIN Genre g USING (GenreId) WHERE g.Name = 'Classical') ORDER BY CustomerId
          """,
        tool: "Customer",
        [
          "where":
            #"Invoice(CustomerId)->InvoiceLine(InvoiceId)->TrackId->GenreId->Name = "Classical""#,
          "select": "LastName",
        ],
        swift: Customer.where(.linked(from: \Invoice.customer, of: invoices(forGenre: "Classical")))
          .select(\.name)),
      ChinookQuestion(
        select: "TrackId, Milliseconds",
        from:
          "Track WHERE TrackId NOT IN (SELECT TrackId FROM InvoiceLine) ORDER BY Milliseconds DESC, TrackId LIMIT 15",
        tool: "Track",
        [
          "where": "not InvoiceLine(TrackId)->InvoiceLineId > 0", "sort": "Milliseconds:desc",
          "limit": "15", "select": "TrackId,Milliseconds",
        ],
        swift: Track.where(!.linked(from: \InvoiceLine.track)).sorted(by: \.length, .descending)
          .limit(15).select(\.id, \.length)),
      ChinookQuestion(
        select: "e.LastName, m.LastName",
        from:
          "Employee e LEFT JOIN Employee m ON m.EmployeeId = e.ReportsTo ORDER BY m.LastName, e.EmployeeId",
        tool: "Employee",
        ["sort": "ReportsTo->LastName", "select": "LastName,ReportsTo->LastName"],
        swift: Employee.all.sorted(by: .via(\.manager, \Employee.name)).select(
          .field(\.name), .via(\.manager, \Employee.name))),
      ChinookQuestion(
        select: "InvoiceId, Total",
        from:
          "Invoice JOIN Customer USING (CustomerId) WHERE Country = 'Chile' OR Total > 20 ORDER BY Total DESC, InvoiceId",
        tool: "Invoice",
        [
          "where": #"CustomerId->Country = "Chile" or Total > 20"#, "sort": "Total:desc",
          "select": "InvoiceId,Total",
        ],
        swift: Invoice.where(.in(\.customer, Customer.where(\.country == "Chile")) || \.total > 20)
          .sorted(by: \.total, .descending).select(\.id, \.total)),
      ChinookQuestion(
        select: "t.Name",
        from: "Track t JOIN Album USING (AlbumId) WHERE Title LIKE 'live%' ORDER BY TrackId",
        tool: "Track",
        ["where": #"AlbumId->Title starts with "LIVE" ignoring case"#, "select": "Name"],
        swift: Track.where(.related(\.album, .hasPrefix(\.title, "LIVE", .ignoringCase))).select(
          \.name)),
    ]
  }

  static var totals: [ChinookQuestion] {
    [
      ChinookQuestion(
        select: "BillingCountry, count(*), sum(Total)",
        from: "Invoice GROUP BY BillingCountry ORDER BY BillingCountry",
        tool: "Invoice", ["group-by": "BillingCountry", "sum": "Total"],
        swift: Invoice.all.grouped(by: \.country).select(.count, .sum(\.total))),
      ChinookQuestion(
        select: "BillingCountry, BillingCity, count(*), avg(Total)",
        from:
          "Invoice WHERE Total > 5 GROUP BY BillingCountry, BillingCity ORDER BY BillingCountry, BillingCity",
        tool: "Invoice",
        ["where": "Total > 5", "group-by": "BillingCountry,BillingCity", "average": "Total"],
        swift: Invoice.where(\.total > 5).grouped(by: \.country, \.city).select(
          .count, .average(\.total))),
      ChinookQuestion(
        select: "g.Name, count(*), min(Milliseconds), max(Milliseconds), sum(Bytes)",
        from: "Track JOIN Genre g USING (GenreId) GROUP BY g.Name ORDER BY g.Name",
        tool: "Track",
        [
          "group-by": "GenreId->Name", "min": "Milliseconds", "max": "Milliseconds", "sum": "Bytes",
        ],
        swift: Track.all.grouped(by: \.genre?.name).select(
          .count, .min(\.length), .max(\.length), .sum(\.size))),
      ChinookQuestion(
        select: "a.Name, count(*)",
        from:
          "Track JOIN Album USING (AlbumId) JOIN Artist a USING (ArtistId) GROUP BY a.Name ORDER BY count(*) DESC, a.Name LIMIT 10",
        tool: "Track",
        ["group-by": "AlbumId->ArtistId->Name", "sort": "count:desc", "limit": "10"],
        swift: Track.all.grouped(by: \.album?.artist?.name).sorted(by: .count, .descending).limit(
          10
        ).select(.count)),
      ChinookQuestion(
        select: "e.LastName, count(*), sum(Total)",
        from:
          "Invoice JOIN Customer USING (CustomerId) JOIN Employee e ON EmployeeId = SupportRepId GROUP BY e.LastName ORDER BY sum(Total) DESC",
        tool: "Invoice",
        [
          "group-by": "CustomerId->SupportRepId->LastName", "sum": "Total",
          "sort": "sum(Total):desc",
        ],
        swift: Invoice.all.grouped(by: .via(\.customer, .via(\Customer.agent, \Employee.name)))
          .sorted(by: .sum(\.total), .descending).select(.count, .sum(\.total))),
      ChinookQuestion(
        select: "g.Name, count(*), sum(UnitPrice)",
        from: """
          InvoiceLine JOIN Invoice USING (InvoiceId) JOIN Track USING (TrackId) JOIN Genre g USING (GenreId)
          WHERE BillingCountry = 'USA' GROUP BY g.Name ORDER BY round(sum(UnitPrice), 2) DESC, g.Name LIMIT 8
          """,
        tool: "InvoiceLine",
        [
          "where": #"InvoiceId->BillingCountry = "USA""#, "group-by": "TrackId->GenreId->Name",
          "sum": "UnitPrice", "sort": "sum(UnitPrice):desc", "limit": "8",
        ],
        swift: InvoiceLine.where(.in(\.invoice, Invoice.where(\.country == "USA"))).grouped(
          by: .via(\.track, \Track.genre?.name)
        )
        .sorted(by: .sum(\.price), .descending).limit(8).select(.count, .sum(\.price))),
      ChinookQuestion(
        select: "Name, count(AlbumId)",
        from:
          "Artist LEFT JOIN Album USING (ArtistId) GROUP BY ArtistId ORDER BY count(AlbumId) DESC, ArtistId LIMIT 12",
        tool: "Artist",
        [
          "select": "Name,count(Album(ArtistId)->AlbumId)",
          "sort": "count(Album(ArtistId)->AlbumId):desc", "limit": "12",
        ],
        swift: Artist.all.sorted(by: .count(\.albums), .descending).limit(12).select(
          \.name, \.albums.count)),
      ChinookQuestion(
        select: "LastName, sum(Total)",
        from:
          "Customer JOIN Invoice USING (CustomerId) WHERE Country = 'Canada' GROUP BY CustomerId ORDER BY CustomerId",
        tool: "Customer",
        ["where": #"Country = "Canada""#, "select": "LastName,sum(Invoice(CustomerId)->Total)"],
        swift: Customer.where(\.country == "Canada").select(
          .field(\.name), .sum(of: .linked(from: \Invoice.customer, \Invoice.total)))),
      ChinookQuestion(
        select: "InvoiceId, count(*), sum(Milliseconds)",
        from:
          "InvoiceLine JOIN Track USING (TrackId) GROUP BY InvoiceId ORDER BY sum(Milliseconds) DESC, InvoiceId LIMIT 5",
        tool: "InvoiceLine",
        [
          "group-by": "InvoiceId", "sum": "TrackId->Milliseconds",
          "sort": "sum(TrackId->Milliseconds):desc", "limit": "5",
        ],
        swift: InvoiceLine.all.grouped(by: \.invoice).sorted(
          by: .sum(.via(\.track, \Track.length)), .descending
        ).limit(5)
          .select(.count, .sum(.via(\.track, \Track.length)))),
      ChinookQuestion(
        select: "BillingCountry, count(*), max(Total)",
        from: """
          Invoice WHERE InvoiceId IN (SELECT InvoiceId FROM InvoiceLine JOIN Track USING (TrackId)
          JOIN Genre g USING (GenreId) WHERE g.Name = 'Blues') GROUP BY BillingCountry ORDER BY BillingCountry DESC
          """,
        tool: "Invoice",
        [
          "where": #"InvoiceLine(InvoiceId)->TrackId->GenreId->Name = "Blues""#,
          "group-by": "BillingCountry", "max": "Total", "sort": "BillingCountry:desc",
        ],
        swift: invoices(forGenre: "Blues").grouped(by: \.country).sortedByKey(.descending).select(
          .count, .max(\.total))),
    ]
  }

  private static func invoices(forGenre name: String) -> Query<Invoice> {
    let lines = InvoiceLine.where(.in(\.track, Track.where(\.genre?.name == name)))
    return Invoice.where(.linked(from: \InvoiceLine.invoice, of: lines))
  }
}
