#!/bin/bash
# Copies a collection into a PostgreSQL table and keeps it up to date: follow.sh STORE COLLECTION
#
# It can be killed at any moment and run again. It connects as psql does, by PGHOST and the like.
# Set ID_FIELD if the id is not "id".
set -euo pipefail
store=$1 collection=$2
sql() {
  psql --no-psqlrc --quiet --tuples-only --no-align --set ON_ERROR_STOP=1 \
    --set "collection=$collection" --set "id=${ID_FIELD:-id}" "$@"
}

sql <<'SQL'
SET client_min_messages = warning;
CREATE TABLE IF NOT EXISTS :"collection" (id text PRIMARY KEY, document jsonb NOT NULL);
CREATE TABLE IF NOT EXISTS larder_positions (collection text PRIMARY KEY, seq bigint NOT NULL);
-- A UUID is one id in either letter case.
CREATE OR REPLACE FUNCTION larder_id(id text) RETURNS text IMMUTABLE
  RETURN CASE WHEN id ~* '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$' THEN lower(id) ELSE id END;
-- One change and its position commit together, so none is lost or applied twice.
CREATE OR REPLACE PROCEDURE larder_apply(name text, change jsonb) LANGUAGE plpgsql AS $$
BEGIN
  IF change->>'collection' = name THEN
    EXECUTE format('DELETE FROM %I WHERE id = $1', name) USING larder_id(change->>'id');
    IF change->'document' <> 'null' THEN
      EXECUTE format('INSERT INTO %I VALUES ($1, $2)', name) USING larder_id(change->>'id'), change->'document';
    END IF;
  END IF;
  UPDATE larder_positions SET seq = (change->>'seq')::bigint WHERE collection = name;
END $$;
SQL

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The dump's position is that of its own snapshot, so the changes go on exactly where it ends.
copy_snapshot() {
  larder dump "$store" "$collection" --format jsonl -o "$scratch/dump" 2>"$scratch/message" ||
    { cat "$scratch/message" >&2; exit 1; }
  position=$(sed -n 's/^Dumped at position \([0-9]*\).*/\1/p' "$scratch/message")
  [ -n "$position" ] || { echo "First run: larder changes $store --enable" >&2; exit 1; }
  cat >"$scratch/copy.sql" <<'SQL'
CREATE TEMPORARY TABLE lines (document jsonb);
\copy lines FROM pstdin WITH (FORMAT csv, QUOTE e'\x01', DELIMITER e'\x02')
DELETE FROM :"collection";
INSERT INTO :"collection" SELECT larder_id(document->>:'id'), document FROM lines;
INSERT INTO larder_positions VALUES (:'collection', :position)
  ON CONFLICT (collection) DO UPDATE SET seq = excluded.seq;
SQL
  sql --single-transaction --set "position=$position" --file "$scratch/copy.sql" <"$scratch/dump"
}

position=$(sql <<<"SELECT seq FROM larder_positions WHERE collection = :'collection'")
[ -n "$position" ] || copy_snapshot
until
  larder changes "$store" --since "$position" --follow --documents 2>"$scratch/message" |
    sed --unbuffered "s/'/''/g; s/.*/CALL larder_apply(:'collection', '&');/" | sql
do
  cat "$scratch/message" >&2
  grep -qi 'start over' "$scratch/message" || exit 1
  copy_snapshot
done
