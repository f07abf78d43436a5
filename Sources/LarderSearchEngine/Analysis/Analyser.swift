import LarderEngine
import LarderJSON
import LarderPlatform

/// Turns words into terms, which are what an index keeps and a query looks for.
///
/// A word's term is its stem. Where a person can type past the stem without finishing the word, as
/// "runn" of "running", the word also has a *spelling*: a second term, which only prefixes find.
///
/// Most languages' stemmers need the accents that people leave out when they type. So a word that has
/// some can have an *accented term* too, which is stemmed first and folded afterwards: "informações"
/// has the term `informaco`, and shares the accented term `inform` with "informação".
package final class Analyser {
  /// What a spelling starts with. No UTF-8 does.
  package static var spellingMark: UInt8 { 0xFE }

  /// It rises with any change here or in `Tokenizer` that gives some text other terms.
  private static var version: Int { 1 }
  private static let fingerprints: Locked<[String?: UInt64]> = Locked([:])

  package let tokenizer: Tokenizer = Tokenizer()
  private let language: String?
  private let stemmer: Stemmer?
  /// Folds accented stems. Nil if accents mean nothing to the stemmer.
  private let stemFolder: Tokenizer?

  package init(language: String?) throws {
    self.language = language
    stemmer = try language.map(Stemmer.init)
    stemFolder = [nil, "english", "porter"].contains(language) ? nil : Tokenizer()
  }

  var stems: Bool { stemmer != nil }

  /// The word's term, which lasts until the next call.
  package func term(of word: Tokenizer.Word) -> ByteView {
    word.kind == .spaced ? stem(word.text) : word.text
  }

  /// What a word is in `text`, if its accents could give it an accented term.
  package func accentedForm(of word: Tokenizer.Word, in text: ByteView) -> ByteView? {
    guard stemFolder != nil, word.asNumber == nil, word.kind == .spaced,
      word.extent.count <= 2 * Tokenizer.longestWord
    else { return nil }
    return text.slice(word.extent.lowerBound, word.extent.upperBound)
  }

  /// Nil if the word has none but its `term`.
  package func accentedTerm(of word: Tokenizer.Word, in text: ByteView) -> [UInt8]? {
    guard let form = accentedForm(of: word, in: text) else { return nil }
    var lowerCase = ByteBuffer()
    lowerCase.append(form)
    CodePoint.compose(&lowerCase, foldingCase: true)
    var terms: [[UInt8]] = []
    stemFolder?.forEachWord(in: stem(lowerCase.view)) { terms.append($0.text.array) }
    return terms.count == 1 && !terms[0].withView(term(of: word).equals) ? terms[0] : nil
  }

  /// Nil if every start of the word also starts its term, but for the whole, which is found by its stem.
  package static func spelling(of word: ByteView, whoseTermIs term: ByteView) -> [UInt8]? {
    word.count - word.lengthOfPrefix(sharedWith: term) > 1 ? [spellingMark] + word : nil
  }

  package func stem(_ word: ByteView) -> ByteView {
    word.count > Tokenizer.longestWord ? word : stemmer?.stem(word) ?? word
  }

  /// The same in two programs only if they are likely to give all text the same terms.
  ///
  /// Snowball does not tell its version, so this hashes what it makes of some thousands of words.
  var fingerprint: UInt64 {
    if let known = Self.fingerprints.withLock({ $0[language] }) { return known }
    var hash = "\(Self.version) \(CodePoint.unicodeVersion)".withView { XXHash64.hash($0) }
    for root in stems ? Self.roots : [] {
      for ending in [""] + Self.endings {
        hash = String(root + ending).withView { XXHash64.hash(stem($0), seed: hash) }
      }
    }
    Self.fingerprints.withLock { $0[language] = hash }
    return hash
  }

  private static let roots: [Substring] = """
    add egg err even past univers organ later emerg inter geolog gener commun hop sky dy vy news
    lich bestimm haeus schueler lehr ergebn system werk huiz kat nation chev jou mauv habl divid
    cant hund flick kirj talo kitap książk beograd говор красив книг ανθρωπ كتاب किताब
    """.split(whereSeparator: \.isWhitespace)

  private static let endings: [Substring] = """
    s e ed ing ings es ies ied ly al ality ity ist ize ization ency ation ations ational ness ful
    ive ment ments er ers est en ern em et eln erin erinnen isse ung heit keit lich heid lijk je tje
    é ée ité ière ió ación ção ções erà är ği eur euse aux oux ais aise ait ement ique acion ucion amente ando ado ados iendo azione issimo
    oes mente arna erna ande ets ssa lla nsa lar leri ami ego ovi ima ить ая ого ами ость ος ους ون ات ों
    """.split(whereSeparator: \.isWhitespace)
}

extension FieldReader {
  /// Visits each string and number in a field, at any depth, as text.
  package func forEachText(in field: Field, _ body: (ByteView) throws -> Void) throws {
    var reader = JSONReader(value(of: field))
    // Stored JSON is valid and compact, so its structure need not be followed.
    while reader.offset < reader.input.count {
      switch reader.kind {
      case .string:
        let string = try reader.readStringToken()
        if reader.current != UInt8(ascii: ":") { try string.withBytes(body) }
      case .number: try body(reader.readRawValue())
      default: reader.offset &+= 1
      }
    }
  }
}
