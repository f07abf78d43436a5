
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA kept;

CREATE FUNCTION kept.larder_add_view(view_name text, name text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'kept', 'pg_temp'
    AS $_$BEGIN
  EXECUTE format($view$
    CREATE OR REPLACE VIEW %I AS SELECT key,
      (CASE WHEN strpos(json, E'\\u0000') = 0 THEN json
        ELSE regexp_replace(json, E'(?<!\\\\)((?:\\\\\\\\)*)\\\\u0000', E'\\1\\\\ufffd', 'g') END)::jsonb AS document
    FROM larder_documents WHERE collection = %L$view$, view_name, name);
EXCEPTION WHEN wrong_object_type OR invalid_table_definition OR insufficient_privilege THEN
END$_$;

CREATE FUNCTION kept.larder_changes(after_number bigint, after_part bigint) RETURNS TABLE(version bigint, store uuid, head_number bigint, head_id bigint, now bigint, number bigint, part bigint, changes bytea)
    LANGUAGE plpgsql
    SET search_path TO 'kept', 'pg_temp'
    AS $$BEGIN
  RETURN QUERY
    SELECT h.version, h.store, h.number, h.id, (extract(epoch FROM clock_timestamp()) * 1e6)::bigint,
      l.number, l.part, l.changes
    FROM larder_head h LEFT JOIN (
      SELECT n.*, sum(octet_length(n.changes)) OVER (ORDER BY n.number, n.part) - octet_length(n.changes) AS before
      FROM (
        SELECT g.number, g.part, g.changes FROM larder_log g WHERE (g.number, g.part) > (after_number, after_part)
        ORDER BY g.number, g.part LIMIT 1024) n) l ON l.before < 8388608
    ORDER BY l.number, l.part;
END$$;

CREATE FUNCTION kept.larder_commit(previous bigint, new_id bigint, last_part bigint, last_changes bytea, size bigint, new_catalog text, new_summary text, sender text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'kept', 'pg_temp'
    AS $$DECLARE h record;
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
END$$;

CREATE FUNCTION kept.larder_drop_view(view_name text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'kept', 'pg_temp'
    AS $$BEGIN
  EXECUTE format('DROP VIEW IF EXISTS %I', view_name);
EXCEPTION WHEN dependent_objects_still_exist OR lock_not_available THEN
END$$;

CREATE FUNCTION kept.larder_lock(after_number bigint, patience text) RETURNS TABLE(version bigint, store uuid, head_number bigint, head_id bigint, now bigint, number bigint, part bigint, changes bytea)
    LANGUAGE plpgsql
    SET search_path TO 'kept', 'pg_temp'
    AS $$DECLARE settings text;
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
END$$;

CREATE FUNCTION kept.larder_store(name text, keys uuid[], texts text[], checksums bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'kept', 'pg_temp'
    AS $$DECLARE gone uuid;
BEGIN
  INSERT INTO larder_documents SELECT name, d.key, d.checksum, d.json
    FROM unnest(keys, texts, checksums) d (key, json, checksum) WHERE d.json IS NOT NULL
    ON CONFLICT (collection, key) DO UPDATE SET checksum = excluded.checksum, json = excluded.json;
  IF array_position(checksums, NULL) IS NULL THEN RETURN; END IF;
  FOR gone IN SELECT d.key FROM unnest(keys, checksums) d (key, checksum) WHERE d.checksum IS NULL LOOP
    DELETE FROM larder_documents WHERE collection = name AND key = gone;
  END LOOP;
END$$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE kept.larder_documents (
    collection text NOT NULL COLLATE pg_catalog."C",
    key uuid NOT NULL,
    checksum bigint NOT NULL,
    json text NOT NULL
);

CREATE VIEW kept.books AS
 SELECT larder_documents.key,
    (
        CASE
            WHEN (strpos(larder_documents.json, '\u0000'::text) = 0) THEN larder_documents.json
            ELSE regexp_replace(larder_documents.json, '(?<!\\)((?:\\\\)*)\\u0000'::text, '\1\\ufffd'::text, 'g'::text)
        END)::jsonb AS document
   FROM kept.larder_documents
  WHERE (larder_documents.collection = 'books'::text);

CREATE TABLE kept.larder_head (
    version bigint NOT NULL,
    store uuid DEFAULT gen_random_uuid() NOT NULL,
    number bigint DEFAULT 0 NOT NULL,
    id bigint DEFAULT 0 NOT NULL,
    logged_bytes bigint DEFAULT 0 NOT NULL,
    summary text,
    catalog text,
    kept_commits bigint DEFAULT 100000 NOT NULL,
    kept_bytes bigint DEFAULT 1073741824 NOT NULL,
    is_only_row boolean DEFAULT true NOT NULL,
    CONSTRAINT larder_head_is_only_row_check CHECK (is_only_row),
    CONSTRAINT larder_head_kept_bytes_check CHECK ((kept_bytes >= 0)),
    CONSTRAINT larder_head_kept_commits_check CHECK ((kept_commits > 0))
);

CREATE TABLE kept.larder_log (
    number bigint NOT NULL,
    part bigint NOT NULL,
    id bigint,
    previous_id bigint,
    logged_bytes bigint,
    changes bytea NOT NULL
);

COPY kept.larder_documents (collection, key, checksum, json) FROM stdin;
books	00000000-0000-8002-8000-000000000001	-6459521139672881438	{"id":1,"title":"The Dispossessed","year":1974}
books	00000000-0000-8002-8000-000000000002	2258506077692312597	{"id":2,"title":"Tehanu","year":1990}
\.

COPY kept.larder_head (version, store, number, id, logged_bytes, summary, catalog, kept_commits, kept_bytes, is_only_row) FROM stdin;
1	ba760fe0-15f5-4570-9122-0e529fc4c902	3	4977368578505192757	639	{"documents":2}	{"format":2,"features":[],"collections":[{"name":"books","id":["id"],"fields":[],"indexes":[{"fields":["title"],"isUnique":true,"origin":"tool"}],"links":[]}],"seeds":[],"migrations":[]}	100000	1073741824	t
\.

COPY kept.larder_log (number, part, id, previous_id, logged_bytes, changes) FROM stdin;
2	0	-6339750146811654208	-7265172711829712184	403	\\x00000187680000017d7b2273746f7265223a2242413736304645302d313546352d343537302d393132322d304535323946433443393032222c2266726f6d223a7b226c6f67223a312c227265766973696f6e223a31313138313537313336313837393833393433327d2c22746f223a7b226c6f67223a322c227265766973696f6e223a31323130363939333932363839373839373430387d2c2274696d65223a3832303432363130352e323732333337372c22636174616c6f67223a7b22666f726d6174223a322c226665617475726573223a5b5d2c22636f6c6c656374696f6e73223a5b7b226e616d65223a22626f6f6b73222c226964223a5b226964225d2c226669656c6473223a5b5d2c22696e6465786573223a5b7b226669656c6473223a5b227469746c65225d2c226973556e69717565223a747275652c226f726967696e223a22746f6f6c227d5d2c226c696e6b73223a5b5d7d5d2c227365656473223a5b5d2c226d6967726174696f6e73223a5b5d7d2c227368617265644c6f67223a7b7d7d6500000000ec5e4b6e7bee34f7
3	0	4977368578505192757	-6339750146811654208	639	\\x000000e068000000b77b2273746f7265223a2242413736304645302d313546352d343537302d393132322d304535323946433443393032222c2266726f6d223a7b226c6f67223a322c227265766973696f6e223a31323130363939333932363839373839373430387d2c22746f223a7b226c6f67223a332c227265766973696f6e223a343937373336383537383530353139323735377d2c2274696d65223a3832303432363130352e333231333933382c227368617265644c6f67223a7b7d7d6300000005626f6f6b7364000000100000000000008002800000000000000365000000001c1323eeea77dde8
\.

ALTER TABLE ONLY kept.larder_documents
    ADD CONSTRAINT larder_documents_pkey PRIMARY KEY (collection, key);

ALTER TABLE ONLY kept.larder_head
    ADD CONSTRAINT larder_head_pkey PRIMARY KEY (is_only_row);

ALTER TABLE ONLY kept.larder_log
    ADD CONSTRAINT larder_log_pkey PRIMARY KEY (number, part);

