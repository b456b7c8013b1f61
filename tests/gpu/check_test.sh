#!/usr/bin/env bash
# How check.sh chooses, limits, records and resumes its steps, with stand-ins for all that it runs:
# check_test.sh BUILD
set -euo pipefail
build=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/bin"
cp "$(dirname "$0")/check.sh" "$work/"
cd "$work"
PATH=$work/bin:$PATH

# The stand-ins count as unpacked from the archive.
tar -cf bin.tar.xz bin
cksum <bin.tar.xz | cut -d ' ' -f 1 >unpacked
stand_in() { printf '#!/usr/bin/env bash\n%s\n' "$2" >"bin/$1" && chmod +x "bin/$1"; }
stand_in tacit-tests 'echo "on the Card, sm_90"'
stand_in tacit 'echo "8 runs (0 found finished, 0 failed) in 1s."'
stand_in tacit-bench 'echo timed >>benchmarks'
stand_in python3 'while [ $# -gt 1 ] && [ "$1" != --json ]; do shift; done; echo "${SKIPPED-}" >"$2"'

status_of() { bash check.sh "$@" >output 2>&1 && echo 0 || echo $?; }
says() { grep -qE "$1" results/gpu-check/summary.txt; }

set -x
# Eight minutes, with the second that each step has to end in and twenty for starting.
bash check.sh --help >help
[ "$(awk '$2 == "first" && $4 == "s" { sum += $3 + 1 } END { print sum }' help)" -le 460 ]
diff <(sed -n 's/^preset-\([a-z-]*\) *first.*/\1/p' help | sort) \
  <("$build/tacit" info | awk '/^# /{ table = $2; getline; next } table == presets && NF { print $1 }' presets=presets | sort)

[ "$(status_of kernls)" = 2 ]
[ "$(status_of)" = 0 ]
says '^preset-control +passed .* 8 runs'
[ "$(says '^memcheck' || echo absent)" = absent ]

# A pass resumes, a named step runs again, and another bundle starts afresh.
[ "$(status_of first)" = 0 ]
[ "$(wc -l <benchmarks)" = 1 ]
[ "$(status_of benchmark)" = 0 ]
[ "$(wc -l <benchmarks)" = 2 ]
tar -cf bin.tar.xz bin
stand_in tacit-bench 'exit 1' # The earlier bundle's, which must not be left in place.
[ "$(status_of)" = 0 ]
[ "$(wc -l <benchmarks)" = 3 ]
grep -q '^benchmark' results/gpu-check/earlier-summary.txt

# A step that hangs fails, and keeps its log. The steps after it still run, and a pass repeats it.
stand_in tacit-bench 'echo begun; sleep 60'
[ "$(STEP_SECONDS=1 status_of benchmark jax)" = 1 ]
says '^benchmark +FAILED .* limit of 1 s'
says '^jax +passed'
grep -q begun results/gpu-check/benchmark.log
stand_in tacit-bench ''
[ "$(status_of)" = 0 ]

# A preset that is stopped passes only if it was moving, and no run of it failed.
line='echo "reward [##   ]  12%  5/40 runs  7s left"'
with_preset() { stand_in tacit "$1" && STEP_SECONDS=1 status_of preset-reward; }
[ "$(with_preset "$line; echo Finished runs are kept; exec sleep 60")" = 0 ]
says '^preset-reward +passed .* 12%  5/40 runs  7s left$'
[ "$(with_preset "$line; exec sleep 60")" = 1 ]
says '^preset-reward +FAILED .* hung at 12%'
[ "$(with_preset 'exec sleep 60')" = 1 ]
[ "$(with_preset "$line; $line; exit 1")" = 1 ]
[ "$(with_preset "$line; $line; mkdir -p \$6; echo '{\"status\":\"diverged\"}' >\$6/runs.jsonl")" = 1 ]
says '1 of its runs did not end well'

[ "$(SKIPPED='"every side: the card is full"' status_of jax)" = 1 ]
[ "$(SKIPPED='"rejax: no module"' status_of rejax)" = 77 ]
says '^rejax +skipped .* no module'

with_sanitizer() { stand_in compute-sanitizer "$1" && status_of initcheck; }
[ "$(with_sanitizer 'exit 0')" = 0 ]
[ "$(with_sanitizer 'echo Device not supported; exit 255')" = 77 ]
[ "$(with_sanitizer '[[ $* == *--count ]]')" = 1 ]

stand_in tacit-tests 'echo "skipped, since no GPU was found"; exit 77'
[ "$(status_of)" = 77 ]
stand_in tacit-tests 'echo "skipped, since the GPU cannot be used: it is full"; exit 77'
[ "$(status_of)" = 1 ]
