#!/bin/sh
# Builds the DocC reference in .build/docs, and fails if a public symbol has no comment.
set -eu
cd "$(dirname "$0")/.."
swift build --target Larder
modules=$(swift build --show-bin-path)/Modules
graphs=.build/symbol-graphs
rm -rf "$graphs" .build/docs
mkdir -p "$graphs"

# Users import only Larder, so its page also lists what it passes on from the other two modules.
swift symbolgraph-extract -module-name Larder -I "$modules" -I Sources/CLMDB -I Sources/CZlib \
  -target "$(swift -print-target-info | jq -r .target.triple)" -output-dir "$graphs" \
  -experimental-allowed-reexported-modules=LarderEngine,LarderJSON \
  -emit-extension-block-symbols -skip-protocol-implementations

missing=$(jq -r '.symbols[]
  | select(.docComment == null and .location != null and .kind.identifier != "swift.extension")
  | select(.identifier.precise | contains("::SYNTHESIZED::") | not)
  | .pathComponents | join(".")' "$graphs"/*.json)
[ -z "$missing" ] || { printf 'These public symbols have no comment:\n%s\n' "$missing" >&2; exit 1; }

docc convert docs/Larder.docc --additional-symbol-graph-dir "$graphs" --output-path .build/docs --warnings-as-errors
echo "Serve .build/docs over HTTP, and open /documentation/larder."
