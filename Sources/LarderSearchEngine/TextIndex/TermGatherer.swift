import LarderEngine
import LarderJSON

/// Analyses documents, and keeps their terms in memory until it is asked for them in order.
///
/// Each term has a log with a varint for each occurrence: the gap from the last position, then four
/// bits for the field, then a bit for whether a new document starts. If one does, the gap between the
/// ordinals follows.
final class TermGatherer {
  private struct Log {
    var bytes: [UInt8] = []
    var lastOrdinal: Int32 = -1
    var lastPosition: Int32 = 0
  }

  /// The numbers of a word's terms. One that it lacks is negative.
  private struct Terms {
    var term: Int32 = -1
    var spelling: Int32 = -1
    var accented: Int32 = -1
  }

  /// In the order of their ordinals.
  private(set) var keys: [DocumentKey] = []
  @exclusivity(unchecked) private(set) var lengths: [Int] = []

  private let analyser: Analyser
  private let index: TextIndex
  private let multiples: [Int]
  private let fields: FieldReader = FieldReader()
  @exclusivity(unchecked) private var terms: KeyTable = KeyTable()
  @exclusivity(unchecked) private var logs: [Log] = []
  /// The words that have been stemmed, and their terms.
  @exclusivity(unchecked) private var words: KeyTable = KeyTable()
  @exclusivity(unchecked) private var termsOfWords: [Terms] = []
  /// The short words that were met last, by a cheap hash. It is empty until there is enough text to pay for it.
  @exclusivity(unchecked) private var recent: [(word: UInt128, terms: Terms)] = []
  private var occurrences: Int = 0

  init(for index: TextIndex) {
    (self.index, analyser, multiples) = (index, index.analyser, index.settings.multiples)
  }

  var amount: TextAmount { TextAmount(documents: keys.count, words: lengths.reduce(0, +)) }

  /// About how much memory it has taken.
  var memory: Int { 5 * occurrences + 130 * logs.count + 50 * termsOfWords.count + 50 * keys.count }

  /// Gives the document the next ordinal.
  func add(_ document: StoredDocument) throws {
    let ordinal = Int32(keys.count)
    var (start, length) = (0, 0)
    if recent.isEmpty && occurrences > 50_000 {
      recent = Array(repeating: (0, Terms()), count: 1 << 14)
    }
    try index.checkSize(of: fields.read(document.json), at: document.key)
    for (number, field) in index.index.fields.enumerated() {
      try fields.forEachText(in: field) { text in
        let count = analyser.tokenizer.forEachWord(in: text) { word in
          let terms = terms(of: word, in: text)
          let position = Int32(truncatingIfNeeded: start &+ word.position)
          log(terms.term, in: ordinal, at: position, field: number)
          if terms.spelling >= 0 { log(terms.spelling, in: ordinal, at: 0, field: number) }
          if terms.accented >= 0 { log(terms.accented, in: ordinal, at: position, field: number) }
        }
        // The gap keeps a phrase from running on into the next text.
        (start, length) = (start + count + 1, length + count)
      }
    }
    keys.append(document.key)
    lengths.append(length)
  }

  /// Adds the term by which a segment finds each document's key.
  func addKeyTerms() {
    for (ordinal, key) in keys.enumerated() {
      log(Segment.term(for: key).withView(number), in: Int32(ordinal), at: 0, field: 0)
    }
  }

  /// Takes the terms in order: for each, it gives `add` the postings, and then `end` the term.
  @inline(__always)
  func forEachTerm(add: (Posting, _ gaps: ByteView) throws -> Void, end: (ByteView) throws -> Void)
    throws
  {
    var gaps = ByteBuffer()
    for number in numbersInOrder() {
      let mark = terms[number][0]
      try logs[number].bytes.withView { bytes in
        var (reader, posting) = (VarintReader(bytes), Posting(ordinal: -1, frequency: 0, length: 0))
        while !reader.isAtEnd {
          let occurrence = reader.next()
          if occurrence & 1 == 1 {
            if posting.frequency > 0 { try add(posting, gaps.view) }
            let ordinal = posting.ordinal &+ reader.next()
            posting = Posting(ordinal: ordinal, frequency: 0, length: lengths[ordinal])
            gaps.truncate()
          }
          posting.frequency &+= mark == Segment.keyMark ? 1 : multiples[occurrence &>> 1 & 15]
          if mark < Analyser.spellingMark { gaps.append(varint: occurrence &>> 5) }
        }
        try add(posting, gaps.view)
      }
      try end(terms[number])
    }
  }

  /// Forgets the documents.
  func removeAll() {
    (keys, lengths, logs, termsOfWords, occurrences) = ([], [], [], [], 0)
    recent = []
    terms = KeyTable()
    words = KeyTable()
  }

  private func numbersInOrder() -> [Int] {
    // Most terms differ in their first eight bytes, which are quick to compare as a number.
    let heads = (0..<terms.count).map { number in
      let term = terms[number]
      return (
        head: (0..<8).reduce(0 as UInt64) { $0 &<< 8 | UInt64($1 < term.count ? term[$1] : 0) },
        number: number
      )
    }
    return heads.sorted {
      $0.head != $1.head ? $0.head < $1.head : terms[$0.number].compare(terms[$1.number]) < 0
    }.map(\.number)
  }

  @inline(__always)
  private func terms(of word: Tokenizer.Word, in text: ByteView) -> Terms {
    guard let whole = word.asNumber, word.text.count < 16, !recent.isEmpty else {
      return lookUpTerms(of: word, in: text)
    }
    let mixed = UInt64(truncatingIfNeeded: whole ^ whole &>> 61) &* 0x9E37_79B9_7F4A_7C15
    let slot = Int(mixed &>> 50)
    if recent[slot].word != whole { recent[slot] = (whole, lookUpTerms(of: word, in: text)) }
    return recent[slot].terms
  }

  private func lookUpTerms(of word: Tokenizer.Word, in text: ByteView) -> Terms {
    guard analyser.stems else { return Terms(term: number(of: word.text)) }
    // Words that differ only in their accents can have different terms.
    let name = analyser.accentedForm(of: word, in: text).map { word.text.array + [0] + $0 }
    let (known, isNew) = name?.withView { words.add($0) } ?? words.add(word.text)
    guard isNew else { return termsOfWords[known] }
    let accented = analyser.accentedTerm(of: word, in: text)
    let term = analyser.term(of: word)
    let spelling = Analyser.spelling(of: word.text, whoseTermIs: term)
    termsOfWords.append(
      Terms(
        term: number(of: term), spelling: spelling?.withView(number) ?? -1,
        accented: accented?.withView(number) ?? -1))
    return termsOfWords[known]
  }

  private func number(of term: ByteView) -> Int32 {
    let (number, isNew) = terms.add(term)
    if isNew { logs.append(Log()) }
    return Int32(number)
  }

  private func log(_ term: Int32, in ordinal: Int32, at position: Int32, field: Int) {
    func append(to log: inout Log) {
      if log.lastOrdinal == ordinal {
        log.bytes.append(varint: Int(position &- log.lastPosition) &<< 5 | field &<< 1)
      } else {
        if log.bytes.isEmpty { log.bytes.reserveCapacity(8) }
        log.bytes.append(varint: Int(position) &<< 5 | field &<< 1 | 1)
        log.bytes.append(varint: Int(ordinal &- log.lastOrdinal))
      }
      (log.lastOrdinal, log.lastPosition) = (ordinal, position)
    }
    append(to: &logs[Int(term)])
    occurrences &+= 1
  }
}
