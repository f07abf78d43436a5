/// How to put a query's results in groups, and what to give for each.
///
/// A group's members are its keys, then how many documents it has, and then its summaries.
package struct Grouping {
  /// With none, all results are one group, even if there are no results.
  package var keys: [any QueryColumn] = []
  package var summaries: [Summary] = []
  /// Members, by position. Groups that these leave tied go by their keys.
  package var order: [(member: Int, isDescending: Bool)] = []
  package var offset: Int = 0
  package var limit: Int?

  package init() {}

  /// The position of the count among the members.
  package var countMember: Int { keys.count }

  var columns: [any QueryColumn] { keys + summaries.map(\.column) }
}
