#!/usr/bin/env bash
# Opt-in, since it builds the last commit again: examples/library through FetchContent.
# Further arguments go to CMake.
set -euo pipefail
source=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cmake -S "$source/examples/library" -B "$work" -DTACIT_GIT="file://$source" "$@"
cmake --build "$work" --parallel "$(nproc)" --target train-and-attack
"$work/train-and-attack" | grep 'epsilon 0.1 per transition'
