extension String {
  /// The text cut to a length that suits a message.
  package var abridged: String { utf8.count > 120 && count > 80 ? prefix(77) + "..." : self }

  /// The text in double quotes, for a message.
  package var quoted: String { "\"\(abridged)\"" }
}
