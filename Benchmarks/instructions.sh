#!/bin/sh
# Prints the instructions that one round of a contender takes, which unlike its time is the same
# in every run. It counts two runs of different lengths, so that their set-up cancels out.
# Example: sh Benchmarks/instructions.sh .build/release/codec-benchmark '=small decode' 'Larder @Model'
set -eu
if [ $# -lt 3 ]; then
  echo "usage: $0 BENCHMARK FILTER CONTENDER [--size N]" >&2
  exit 2
fi
program=$1 filter=$2 contender=$3
shift 3
sh "$(dirname "$0")/../Tools/install-packages.sh" valgrind binutils >&2

# Debian's valgrind cannot read Swift's debugging information.
stripped=$(mktemp)
trap 'rm -f "$stripped"' EXIT
objcopy --strip-debug "$program" "$stripped"
chmod +x "$stripped"

count() {
  SWIFT_DETERMINISTIC_HASHING=1 valgrind --tool=callgrind --callgrind-out-file=/dev/null \
    "$stripped" "$filter" --loop "$contender" "$@" 2>&1 | sed -n 's/.*Collected : //p'
}
short=$(count --rounds 1 "$@")
long=$(count --rounds 5 "$@")
if [ -z "$short" ] || [ -z "$long" ]; then
  echo "$0: valgrind could not run $program" >&2
  exit 1
fi
echo $(((long - short) / 4))
