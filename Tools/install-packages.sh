#!/bin/sh
# Installs those of the named Debian packages that are missing. Elsewhere it only says what is needed.
set -eu

if ! command -v dpkg-query >/dev/null 2>&1; then
  echo "Not Debian: install the equivalents of $* yourself if the build asks for them." >&2
  exit 0
fi

missing=
for package in "$@"; do
  dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
echo "Installing$missing" >&2
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $missing >/dev/null
