/// One kind of work on a context's objects. It is made for a call, and keeps nothing after it.
///
/// A step that it logs must not capture it, since the log would then keep the context alive.
protocol ContextOperation {
  var context: ModelContext { get }
}

extension ContextOperation {
  var changes: PendingChanges { context.changes }
}

extension ModelContext {
  var oneSide: SideEditor { SideEditor(context: self) }
  var bothSides: RelationshipEditor { RelationshipEditor(context: self) }
  var attachment: Attachment { Attachment(context: self) }
  var copies: Copies { Copies(context: self) }
}
