#!/bin/sh
# Sourced by the scripts here, which make runs in the build folder.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

# expect FILE TEXT
expect() {
    grep -qF -- "$2" "$1" || fail "'$2' is not in: $(cat "$1")"
}
