import LarderEngine
import LarderJSON

/// One commit's part of a merge. Searches go on using the inputs until the last part is done.
///
/// The output has the inputs' documents one after another, but for those deleted before the merge
/// began. With inputs `a b̶ c` and `d e`, it has `a c d e`. If `d` is deleted meanwhile, it is copied
/// anyway, and its bit is set in the output at the end.
final class MergeStep {
  private struct Input {
    let segment: Segment
    let leftOut: OrdinalSet
    /// For each word of `leftOut` and then for the rest, what to add to an ordinal to get the output's.
    let shifts: [Int]
    let terms: TermCursor
    let postings: PostingCursor

    func ordinalInOutput(_ ordinal: Int) -> Int {
      guard ordinal &>> 6 < leftOut.words.count else { return ordinal &+ shifts[shifts.count &- 1] }
      let earlier = leftOut.words[ordinal &>> 6] & (1 &<< UInt64(ordinal & 63) &- 1)
      return ordinal &+ shifts[ordinal &>> 6] &- earlier.nonzeroBitCount
    }
  }

  private(set) var merge: Manifest.Merge
  private let entries: IndexEntries
  private let inputs: [Input]
  private let writer: SegmentWriter

  init(_ merge: Manifest.Merge, of segments: [Segment], in entries: IndexEntries) throws {
    (self.merge, self.entries) = (merge, entries)
    writer = try SegmentWriter(segment: merge.output, continuing: merge.extent, in: entries)
    var start = 0
    inputs = try merge.inputs.map { number, count in
      guard let segment = segments.first(where: { $0.number == number }) else {
        throw entries.damage
      }
      let leftOut = try OrdinalSet(segment.section(Segment.Part.leftOut), count: count, in: entries)
      var shifts = [start]
      for word in leftOut.words { shifts.append(shifts[shifts.count - 1] - word.nonzeroBitCount) }
      start += segment.written.documents - count
      return Input(
        segment: segment, leftOut: leftOut, shifts: shifts, terms: TermCursor(in: entries),
        postings: PostingCursor(in: entries))
    }
  }

  /// Reads about as many bytes as there is credit, and returns the output if that has finished it.
  func run(spending credit: inout Int) throws -> Segment? {
    let isDone = try copyKeys(spending: &credit) && copyTerms(spending: &credit)
    merge.extent = try writer.finish()
    guard isDone else { return nil }
    var output = Segment(number: merge.output, written: merge.amount, bytes: merge.extent.bytes)
    output.deleted = inputs.reduce(merge.amount) { $0 - $1.segment.living }
    var deleted = OrdinalSet()
    for input in inputs {
      try OrdinalSet(deletedFrom: input.segment, in: entries).forEach(notIn: input.leftOut) {
        deleted.insert(input.ordinalInOutput($0))
      }
    }
    try deleted.storeChanges(at: output.section(Segment.Part.deleted), in: entries)
    return output
  }

  private func copyKeys(spending credit: inout Int) throws -> Bool {
    var keys = KeyReader()
    var start = 0
    for input in inputs {
      let count = input.segment.written.documents
      for ordinal in min(merge.ordinalsDone - start, count)..<count {
        guard credit > 0 else { return false }
        if !input.leftOut.contains(ordinal) {
          try writer.add(keys.key(at: ordinal, of: input.segment.number, in: entries))
        }
        merge.ordinalsDone += 1
        credit -= 16
      }
      start += count
    }
    return true
  }

  private func copyTerms(spending credit: inout Int) throws -> Bool {
    for input in inputs {
      try merge.nextTerm.withView { try input.terms.seek(to: $0, inSegment: input.segment.number) }
    }
    var term = ByteBuffer()
    while let least = leastTerm() {
      guard credit > 0 else {
        merge.nextTerm = least.array
        return false
      }
      term.truncate()
      term.append(least)
      for input in inputs {
        guard let entry = input.terms.entry, input.terms.term.equals(term.view) else { continue }
        input.postings.open(entry)
        try input.postings.forEachPosting { posting in
          guard !input.leftOut.contains(posting.ordinal) else { return }
          var moved = posting
          moved.ordinal = input.ordinalInOutput(posting.ordinal)
          try writer.add(moved, gaps: input.postings.gaps())
        }
        credit -= 8 + entry.postings.count + entry.positions.count
        try input.terms.advance()
      }
      try writer.endTerm(term.view)
    }
    return true
  }

  private func leastTerm() -> ByteView? {
    var least: ByteView?
    for input in inputs where input.terms.entry != nil {
      if least.map({ input.terms.term.compare($0) < 0 }) ?? true { least = input.terms.term }
    }
    return least
  }
}
