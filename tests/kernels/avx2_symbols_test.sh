#!/usr/bin/env bash
# The linker keeps one copy of each inline function. If it kept the AVX2 object's copy of one that
# other code calls, tacit would crash on an older CPU. So each must have the team or a vector in it.
set -euo pipefail
symbols=$(nm --demangle --defined-only "$1" | grep -E '^[0-9a-f]+ [TW] ')
grep -q 'avx2_entry' <<<"$symbols"
if grep -Ev 'SimdTeam<8>|__vector\(8\)|avx2_entry' <<<"$symbols"; then
  echo "these could be shared with code for older CPUs; mark them TACIT_INLINE"
  exit 1
fi
