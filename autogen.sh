#!/bin/sh
# Makes ./configure in a git clone. A release tarball already has it.
set -eu
cd "$(dirname "$0")"

missing=
for pair in autoreconf:autoconf automake:automake libtoolize:libtool pkg-config:pkg-config; do
    command -v "${pair%%:*}" >/dev/null || missing="$missing ${pair##*:}"
done
if [ -n "$missing" ]; then
    echo "autogen.sh: install these packages (Debian's names):$missing" >&2
    exit 1
fi

mkdir -p m4
autoreconf --install
