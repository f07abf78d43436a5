#!/bin/sh
# Prints the processor time of a small program's clean release build against each given commit of
# Larder, and how many times as fast each later one is as the first.
# Example: sh Benchmarks/build-time.sh 4349610 HEAD
set -eu
if [ $# -eq 0 ]; then
  echo "usage: $0 COMMIT..." >&2
  exit 2
fi
cd "$(dirname "$0")/.."
sh Tools/install-packages.sh git time liblmdb-dev zlib1g-dev pkg-config >&2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

first=
for commit in "$@"; do
  rm -rf "$work/larder" "$work/app"
  mkdir -p "$work/larder" "$work/app/Sources/app"
  git archive --output "$work/larder.tar" "$commit"
  tar -xf "$work/larder.tar" -C "$work/larder"
  # The first commit's example is one that all the later ones can build.
  git show "$1:docs/examples/QuickStart/main.swift" > "$work/app/Sources/app/main.swift"
  cat > "$work/app/Package.swift" << 'MANIFEST'
// swift-tools-version: 6.3
import PackageDescription

let package = Package(
  name: "app", platforms: [.macOS(.v15)], dependencies: [.package(path: "../larder")],
  targets: [
    .executableTarget(name: "app", dependencies: [.product(name: "Larder", package: "larder")])
  ])
MANIFEST
  (cd "$work/app" && env time -f '%U %S' -o "$work/time" swift build -c release > "$work/log" 2>&1) ||
    { cat "$work/log" >&2; exit 1; }
  seconds=$(awk '{ print $1 + $2 }' "$work/time")
  first=${first:-$seconds}
  awk -v commit="$commit" -v own="$seconds" -v first="$first" \
    'BEGIN { printf "%-12s %5.0f s  %.2fx\n", commit, own, first / own }'
done
