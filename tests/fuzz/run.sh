#!/usr/bin/env bash
# Fuzzes each parser for SECONDS: run.sh BUILD SECONDS. The corpus stays in BUILD/corpus.
set -euo pipefail
fuzzer=$(realpath "$1/tests/tacit-fuzz")
mkdir -p "$1/corpus"
cd "$1/corpus"
"$fuzzer"
for parser in */; do
  echo "== ${parser%/}"
  if ! TACIT_PARSER=${parser%/} "$fuzzer" "$parser" -max_total_time="$2" -timeout=10 2>log; then
    tail -n 60 log
    exit 1
  fi
  tail -n 1 log
done
