import SwiftDiagnostics
import SwiftSyntax

/// Something that the macros cannot support, and where the user wrote it.
struct Problem {
  private struct Message: DiagnosticMessage, FixItMessage {
    let message: String
    var severity: DiagnosticSeverity = .error

    var diagnosticID: MessageID { MessageID(domain: "Larder", id: "unsupported") }
    var fixItID: MessageID { diagnosticID }
  }

  let diagnostic: Diagnostic

  init(_ node: some SyntaxProtocol, _ message: String) {
    diagnostic = Diagnostic(node: node, message: Message(message: message))
  }

  /// For code that has always compiled and must go on doing so, but does not do what it says.
  init(_ node: some SyntaxProtocol, warning message: String) {
    diagnostic = Diagnostic(node: node, message: Message(message: message, severity: .warning))
  }

  init(
    _ node: some SyntaxProtocol, _ message: String, fix: String, replacing old: some SyntaxProtocol,
    with new: some SyntaxProtocol
  ) {
    diagnostic = Diagnostic(
      node: node, message: Message(message: message),
      fixIt: FixIt(
        message: Message(message: fix),
        changes: [.replace(oldNode: Syntax(old), newNode: Syntax(new))]))
  }
}
