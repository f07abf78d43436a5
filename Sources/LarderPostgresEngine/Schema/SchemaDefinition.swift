import LarderEngine
import LarderJSON

/// The tables and functions that hold a store. docs/format.md describes them.
///
/// Each step of a write is one function, whose plans the server keeps even behind a pooler. An assignment
/// costs it less than a `PERFORM` or a `SELECT` does.
struct SchemaDefinition {
  static var version: Int { 1 }

  let schema: String

  var statements: [Statement] {
    let name = schema.sqlName
    func function(_ signature: String, returns: String = "void", _ body: String) -> Statement {
      Statement(
        "CREATE FUNCTION \(name).\(signature) RETURNS \(returns) LANGUAGE plpgsql SET search_path = \(name), pg_temp AS $$\(body)$$"
      )
    }
    return Self.tables.map { Statement("CREATE TABLE \(name).\($0)") } + [
      Statement("INSERT INTO \(name).larder_head (version) VALUES ($1::bigint)", Self.version),
      function(
        "larder_changes(after_number bigint, after_part bigint)", returns: Self.page, Self.changes),
      function("larder_lock(after_number bigint, patience text)", returns: Self.page, Self.lock),
      function(
        "larder_store(name text, keys uuid[], texts text[], checksums bigint[])", Self.store),
      function(
        "larder_commit(previous bigint, new_id bigint, last_part bigint, last_changes bytea, size bigint, new_catalog text, new_summary text, sender text)",
        Self.commit),
      function("larder_add_view(view_name text, name text)", Self.addView),
      function("larder_drop_view(view_name text)", Self.dropView),
    ]
  }

  /// A collection's own name, unless that is too long for PostgreSQL or could be one of ours.
  static func viewName(of collection: String) -> String {
    guard collection.utf8.count > 63 || collection.utf8.starts(with: "larder_".utf8) else {
      return collection
    }
    var start = collection.unicodeScalars[...]
    while String(start).utf8.count > 45 { start.removeLast() }
    return "_\(String(start))_\(String(collection.withView { XXHash64.hash($0) }, radix: 16))"
  }

  private static var tables: [String] {
    [
      """
      larder_head (
        version bigint NOT NULL, store uuid NOT NULL DEFAULT gen_random_uuid(),
        number bigint NOT NULL DEFAULT 0, id bigint NOT NULL DEFAULT 0,
        logged_bytes bigint NOT NULL DEFAULT 0, summary text, catalog text,
        kept_commits bigint NOT NULL DEFAULT 100000 CHECK (kept_commits > 0),
        kept_bytes bigint NOT NULL DEFAULT 1073741824 CHECK (kept_bytes >= 0),
        is_only_row boolean PRIMARY KEY DEFAULT true CHECK (is_only_row))
      """,
      """
      larder_documents (
        collection text COLLATE "C", key uuid, checksum bigint NOT NULL, json text NOT NULL,
        PRIMARY KEY (collection, key))
      """,
      """
      larder_log (
        number bigint, part bigint, id bigint, previous_id bigint, logged_bytes bigint,
        changes bytea NOT NULL, PRIMARY KEY (number, part))
      """,
    ]
  }

  /// The head, on every row, and the next 8 MiB or so of the log. The time is in microseconds since 1970.
  private static var page: String {
    "TABLE (version bigint, store uuid, head_number bigint, head_id bigint, now bigint, number bigint, part bigint, changes bytea)"
  }

  private static var changes: String {
    """
    BEGIN
      RETURN QUERY
        SELECT h.version, h.store, h.number, h.id, (extract(epoch FROM clock_timestamp()) * 1e6)::bigint,
          l.number, l.part, l.changes
        FROM larder_head h LEFT JOIN (
          SELECT n.*, sum(octet_length(n.changes)) OVER (ORDER BY n.number, n.part) - octet_length(n.changes) AS before
          FROM (
            SELECT g.number, g.part, g.changes FROM larder_log g WHERE (g.number, g.part) > (after_number, after_part)
            ORDER BY g.number, g.part LIMIT 1024) n) l ON l.before < 8388608
        ORDER BY l.number, l.part;
    END
    """
  }

  private static var lock: String {
    """
    DECLARE settings text;
    BEGIN
      settings := set_config('lock_timeout', patience, true) || set_config('client_min_messages', 'warning', true)
        || set_config('idle_in_transaction_session_timeout', patience, true);
      IF current_setting('synchronous_commit') = 'off' THEN PERFORM set_config('synchronous_commit', 'on', true); END IF;
      SELECT l.version, l.store, l.number, l.id INTO STRICT version, store, head_number, head_id FROM larder_head l FOR UPDATE;
      IF head_number > after_number THEN
        RETURN QUERY SELECT * FROM larder_changes(after_number + 1, -1);
      ELSE
        now := extract(epoch FROM clock_timestamp()) * 1e6;
        RETURN NEXT;
      END IF;
    END
    """
  }

  /// A null text deletes its document. Each row is found by its key, whatever the statistics say.
  private static var store: String {
    """
    DECLARE gone uuid;
    BEGIN
      INSERT INTO larder_documents SELECT name, d.key, d.checksum, d.json
        FROM unnest(keys, texts, checksums) d (key, json, checksum) WHERE d.json IS NOT NULL
        ON CONFLICT (collection, key) DO UPDATE SET checksum = excluded.checksum, json = excluded.json;
      IF array_position(checksums, NULL) IS NULL THEN RETURN; END IF;
      FOR gone IN SELECT d.key FROM unnest(keys, checksums) d (key, checksum) WHERE d.checksum IS NULL LOOP
        DELETE FROM larder_documents WHERE collection = name AND key = gone;
      END LOOP;
    END
    """
  }

  private static var commit: String {
    """
    DECLARE h record;
    BEGIN
      UPDATE larder_head SET number = number + 1, id = new_id, logged_bytes = logged_bytes + size,
        summary = new_summary, catalog = coalesce(new_catalog, catalog)
        WHERE id = previous RETURNING number, logged_bytes, kept_commits, kept_bytes INTO h;
      IF NOT FOUND THEN RAISE serialization_failure USING MESSAGE = 'another commit has come first'; END IF;
      IF last_changes IS NOT NULL THEN
        INSERT INTO larder_log VALUES (h.number, last_part, new_id, previous, h.logged_bytes, last_changes);
      END IF;
      IF h.number % 64 = 0 OR last_part > 0 OR h.kept_commits < 64 THEN
        DELETE FROM larder_log WHERE number < (
          SELECT number FROM larder_log
          WHERE number > h.number - h.kept_commits AND logged_bytes >= h.logged_bytes - h.kept_bytes
          ORDER BY number, part LIMIT 1);
      END IF;
      PERFORM pg_notify(current_schema(), sender);
    END
    """
  }

  /// `jsonb` refuses the escape for U+0000, which would make the whole view fail. If something
  /// else has the name, the collection does without a view.
  private static var addView: String {
    #"""
    BEGIN
      EXECUTE format($view$
        CREATE OR REPLACE VIEW %I AS SELECT key,
          (CASE WHEN strpos(json, E'\\u0000') = 0 THEN json
            ELSE regexp_replace(json, E'(?<!\\\\)((?:\\\\\\\\)*)\\\\u0000', E'\\1\\\\ufffd', 'g') END)::jsonb AS document
        FROM larder_documents WHERE collection = %L$view$, view_name, name);
    EXCEPTION WHEN wrong_object_type OR invalid_table_definition OR insufficient_privilege THEN
    END
    """#
  }

  /// Someone else's view, or a long query of this one, must not stop a migration. The view then stays, empty.
  private static var dropView: String {
    """
    BEGIN
      EXECUTE format('DROP VIEW IF EXISTS %I', view_name);
    EXCEPTION WHEN dependent_objects_still_exist OR lock_not_available THEN
    END
    """
  }
}
