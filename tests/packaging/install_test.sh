#!/usr/bin/env bash
# Packs an archive, and uses it from a folder of its own: install_test.sh BUILD
set -euo pipefail
build=$(realpath "$1")
source=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cpack --config "$build/CPackConfig.cmake" -B packed >cpack.log || { cat cpack.log && exit 1; }
mkdir prefix
tar -xzf packed/tacit-*.tar.gz -C prefix --strip-components 1
if ldd prefix/bin/* prefix/lib*/libtacit.so | grep -F -e "$source/" -e "$build/" -e 'not found'; then
  echo "the archive needs these files from outside" && exit 1
fi

small=(sweep reward-demo --backend cpu --set maps=5x5-ring --set epsilons=1 --set dqn.updates=20
  --set ppo.rounds=2 --set attack.shuffles=2)
prefix/bin/tacit "${small[@]}" --out native >/dev/null
test -s native/report.html

# The tutorial's world compiles against the headers that the binary carries, and against the installed ones.
tutorial=prefix/share/tacit/docs/tutorials/your-own-simulator.md
block() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/p" "$tutorial" | grep -v '^```'; }
block cpp >reminders.h
block toml >reminders.toml
TACIT_CACHE=cache prefix/bin/tacit sweep reminders.toml --out reminders --backend cpu --set seeds=1 |
  awk '$3 == 1 && $5 == 10000 { gain = $8 - $9 } END { exit !(gain > 4) }'
c++ -std=c++20 -fsyntax-only -Iprefix/include -x c++ reminders.h

cmake -S prefix/share/tacit/examples/library -B user -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build user >/dev/null
user/train-and-attack | tee user.txt
prefix/bin/tacit train --map 5x5-ring --method dqn-dp-adam --epsilon 10 --seed 0 --out policy.csv >/dev/null
leak=$(prefix/bin/tacit attack --map 5x5-ring --policy policy.csv --attack maxent --json |
  sed -E 's/.*"correlation":([0-9.]{6}).*/\1/')
grep -q "^epsilon 10 per transition: .* correlation $leak" user.txt
user/train-and-attack nowhere 2>error.txt && exit 1
grep -q "'nowhere' is no file" error.txt

if ! command -v qemu-x86_64 >/dev/null || [ "$(uname -m)" != x86_64 ]; then
  echo "skipped: a CPU without AVX2, for want of qemu-x86_64" && exit 77
fi
qemu-x86_64 -cpu Nehalem prefix/bin/tacit "${small[@]}" --out old >/dev/null
grep -q 'portable SIMD' old/manifest.json
