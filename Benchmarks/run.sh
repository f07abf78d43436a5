#!/bin/sh
# Runs the benchmarks, and keeps their JSON and a chart of it in .build/benchmarks.
# Build first: LARDER_BENCHMARKS=1 swift build -c release
set -eu
cd "$(dirname "$0")/.."
programs=.build/release
results=.build/benchmarks
mkdir -p "$results"

for name in codec store catalogue tool; do
  printf '\n%s-benchmark\n' "$name"
  # With --json the table goes to standard error.
  # shellcheck disable=SC2069 # Only the messages go down the pipe.
  "$programs/$name-benchmark" --json "$@" 2>&1 > "$results/$name.json"
done

"$programs/benchmark-chart" "$results/codec.json" "$results/store.json" \
  "$results/catalogue.json" "$results/tool.json" > "$results/chart.svg"
printf '\nThe figures and chart.svg are in %s.\n' "$results"
