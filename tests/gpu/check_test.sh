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
touch bin.tar.xz
PATH=$work/bin:$PATH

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
echo other >bin.tar.xz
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

# A preset that is stopped passes only if it has got somewhere, and one that breaks never does.
stand_in tacit 'echo "reward [##   ]  12%  5/40 runs  7s left"; sleep 60'
[ "$(STEP_SECONDS=1 status_of preset-reward)" = 0 ]
says '^preset-reward +passed .* 12%  5/40 runs  7s left$'
stand_in tacit 'sleep 60'
[ "$(STEP_SECONDS=1 status_of preset-reward)" = 1 ]
stand_in tacit 'echo "reward [##   ]  12%  5/40 runs  7s left"; exit 1'
[ "$(status_of preset-reward)" = 1 ]

[ "$(SKIPPED='"rejax: no module"' status_of rejax)" = 77 ]
says '^rejax +skipped .* no module'

with_sanitizer() { stand_in compute-sanitizer "$1" && status_of initcheck; }
[ "$(with_sanitizer 'exit 0')" = 0 ]
[ "$(with_sanitizer 'echo Device not supported; exit 255')" = 77 ]
[ "$(with_sanitizer '[[ $* == *--count ]]')" = 1 ]

stand_in tacit-tests 'echo "skipped, since no GPU was found"; exit 77'
[ "$(status_of)" = 77 ]
