#!/usr/bin/env bash
# How the transcript was recorded: record.sh STORE < COMMANDS > TRANSCRIPT, with 1.0's tool on the PATH.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

while IFS= read -r line; do
  case $line in
    '>'* | '?'*) continue ;;
    '= '*) rm -rf "$work/copy" && mkdir "$work/copy" && cp -R "$1" "$work/copy/s" ;;
  esac
  printf '%s\n' "$line"
  [[ $line == '$ '* ]] || continue
  status=0
  (cd "$work/copy" && bash -o pipefail -c "${line:2}") < /dev/null > "$work/output" || status=$?
  sed -e 's/^/> /' -e 's/^> $/>/' "$work/output"
  [ "$status" = 0 ] || echo "? $status"
done
