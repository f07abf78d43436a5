#!/bin/bash
# Drives notes-service with curl while `larder backup` and `larder dump` run beside it.
# It needs both programs, curl and jq on the PATH, and works in the current directory.
set -euo pipefail
notes-service notes.larder 0 >address &
service=$!
trap 'kill -9 $service' EXIT
until [ -s address ]; do kill -0 $service && sleep 0.02; done
url=$(cat address)

call() { curl --silent --noproxy '*' "$@"; }
status() { call --output /dev/null --write-out '%{http_code}' "$@"; }
expect() { [ "$1" = "$2" ] || { echo "line ${BASH_LINENO[0]}: $1 is not $2" >&2; exit 1; }; }

book=$url/notebooks/$(call "$url/notebooks" -d '{"name":"Ideas"}' | jq -r .id)
expect "$(status "$url/notebooks" -d '{"name":"Ideas"}')" 409
expect "$(status "$url/notebooks" -d '{"name":')" 400
expect "$(status "$url/notebooks/00000000-0000-0000-0000-000000000000/notes" -d '{"text":""}')" 404

seq 120 | xargs -P 8 -I N curl --silent --fail --noproxy '*' "$book/notes" -d '{"text":"note N"}' >created &
writers=$!
for round in 1 2 3; do
  acknowledged=$(grep -o '"id"' created | wc -l || true)
  larder backup notes.larder "backup$round" 2>/dev/null
  larder dump notes.larder 2>/dev/null | larder load "restored$round" 2>/dev/null
  for copy in "backup$round" "restored$round"; do
    expect $(($(larder query "$copy" Note --count) >= acknowledged)) 1
  done
done
wait $writers

after=
while page=$(call "$book/notes?size=50$after"); jq -r '.notes[].id' <<<"$page"; next=$(jq -r '.next // empty' <<<"$page"); [ -n "$next" ]; do
  after="&after=$next"
done >listed
expect "$(sort listed)" "$(jq -r .id created | sort)"
expect "$(wc -l <listed)" 120
expect "$(status "$book/notes?after=nonsense")" 400

note=$url/notes/$(head -1 listed)
tag=$(call --output /dev/null --write-out '%header{etag}' "$note")
expect "$(status -X PUT "$note" -d '{"text":"new"}')" 428
# shellcheck disable=SC2005 # It ends each answer with a newline.
expect "$(for racer in 1 2 3 4; do echo "$(status -X PUT "$note" -H "If-Match: $tag" -d "{\"text\":\"edit $racer\"}")" & done | sort | xargs)" "200 412 412 412"
expect "$(call "$note" | jq -r '.text[:4]')" edit

expect "$(status -X DELETE "$book")" 204
expect "$(status "$note")" 404
larder verify notes.larder
echo "The service works."
