#!/bin/bash
# Tries follow.sh against a PostgreSQL of its own, on a socket in a scratch directory, while a writer
# runs and the follower is killed again and again. It needs larder and jq on the PATH.
set -euo pipefail
follow=$(cd "$(dirname "$0")" && pwd)/follow.sh
# shellcheck disable=SC2012 # These names are version numbers.
server=$(ls -d /usr/lib/postgresql/*/bin | sort -V | tail -1)
scratch=$(mktemp -d)
cd "$scratch"
export PGHOST=$scratch PGUSER=postgres PGDATABASE=postgres PGPORT=5432 TMPDIR=$scratch

# PostgreSQL refuses to run as root.
as_owner=()
if [ "$(id -u)" = 0 ]; then chown postgres .; as_owner=(runuser -u postgres --); fi
follower=
stop_follower() { [ -z "$follower" ] || { kill -9 -- "-$follower"; wait "$follower" || true; } 2>/dev/null; follower=; }
start_follower() { setsid bash "$follow" s notes & follower=$!; }
trap 'stop_follower; "${as_owner[@]}" "$server/pg_ctl" -s -D data -m immediate stop; rm -rf "$scratch"' EXIT
"${as_owner[@]}" "$server/initdb" -D data -U postgres -E UTF8 --no-sync >/dev/null 2>&1
"${as_owner[@]}" "$server/pg_ctl" -s -D data -l log -o "-c listen_addresses= -k $scratch" start

notes() { jq -nc "range($1; $2) | {id: ., round: $3, text: \"it's \\\"é\\\" \\\\ \\n :x\"}"; }
catch_up() {
  for _ in $(seq 300); do
    cmp -s <(larder dump s notes --format jsonl 2>/dev/null | jq -cS . | sort) \
      <(psql -XAtc 'SELECT document FROM notes' | jq -cS . | sort) && return
    sleep 0.2
  done
  echo "The table never came to equal the collection." >&2
  exit 1
}

notes 0 5000 0 | larder load s --collection notes
echo '{"id":"0a1b2c3d-0000-4000-8000-00000000000f"}' | larder load s --collection notes
larder changes s --enable
for round in $(seq 100); do
  notes $((round * 50)) $((round * 50 + 30)) "$round" | larder load s --collection notes --on-conflict replace
  larder delete s notes $((round * 7))
done 2>/dev/null &
writer=$!
kills=0
while kill -0 $writer 2>/dev/null || ((kills < 10)); do
  start_follower
  sleep "0.$((RANDOM % 6 + 1))"
  stop_follower
  kills=$((kills + 1))
done
wait $writer
start_follower
echo '{"id":"0A1B2C3D-0000-4000-8000-00000000000F"}' | larder load s --collection notes --on-conflict replace
catch_up

# A follower that has fallen behind what is kept starts over.
stop_follower
larder changes s --keep 10
notes 9000 9100 0 | larder load s --collection notes
start_follower
catch_up
echo "After $kills kills and one start over, PostgreSQL has the same $(psql -XAtc 'SELECT count(*) FROM notes') documents."
