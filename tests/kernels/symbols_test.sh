#!/usr/bin/env bash
# symbols_test.sh OBJECT INSTRUCTION_SET LANES
# The linker keeps one copy of each inline function. If it kept this object's copy of one that other
# code calls, tacit would crash on an older CPU. So each must have this team in its name.
set -euo pipefail
symbols=$(nm --demangle --defined-only "$1" | grep -E '^[0-9a-f]+ [TW] ')
grep -q "$2_passes" <<<"$symbols"
if grep -Ev "SimdTeam<$3>|$2_(entry|passes)" <<<"$symbols"; then
  echo "these could be shared with code for older CPUs; mark them TACIT_INLINE"
  exit 1
fi
