#!/bin/sh
# Runs the examples and the tool in a scratch directory. $1 is the directory of the built programs.
set -eu
PATH="$1:$PATH"
examples=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$examples/author.json" "$scratch"
cd "$scratch"

run() {
  printf '\n$ %s\n' "$*"
  "$@"
}

run quick-start
run larder dump library.larder Novel
run larder dump library.larder -o library.json
run larder load copy.larder library.json
run larder query copy.larder Novel --where 'year < 1990'
run unit-of-work author.json
run larder verify authors.larder
