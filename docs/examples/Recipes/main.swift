import Larder

// The code in the manual's pages on joins, groups, updates and recipes, with a check after each part.

func readCatalogue(_ store: DocumentStore) throws {
  try store.read { tx in
    try relatedFilters(tx)
    try linkFilters(tx)
    try relatedSorts(tx)
    try prefetches(tx)
    try selections(tx)
    try groups(tx)
    try encodings(tx)
  }
}

let catalogue = try makeCatalogue()
try readCatalogue(catalogue)
try listPage(catalogue)
try await reply(catalogue)
try updates(catalogue)
try getOrCreate(catalogue)
try softDelete()
try jobQueue()
try report()
print("The recipes work.")
