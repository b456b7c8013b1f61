#!/usr/bin/env bash
# Installs the package into a new environment without its extras, and uses it far from the checkout:
# use_package.sh WHAT_PIP_TAKES
set -euo pipefail
[ -e "$1" ] || [[ $1 == git+* ]] || { echo "skipped: run 'make wheel' first" && exit 77; }
source=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
python3 -m venv env
env/bin/pip install --quiet --disable-pip-version-check "$1"

# Nothing but the C and C++ runtimes may come from outside the package.
package=$(echo env/lib/python*/site-packages/tacit)
if ldd "$package"/_core*.so | grep '=>' | grep -v -F "$work/env/" |
  grep -v -E '^\s*lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so\S* => /(usr/)?lib'; then
  echo "the package needs these files from outside" && exit 1
fi
test -f "$package/py.typed" -a -f "$package/_core.pyi"

# A user's world needs a compiler. Nothing else does, so the rest runs without any.
TACIT_CACHE=cache env/bin/python -c "import tacit
run = tacit.train('$source/examples/worlds/battery.h', 'dqn', settings={'dqn.steps': 2000})
assert run.env == 'battery' and run.steps > 0"
bare() { PATH=$work/env/bin "$@"; }
bare tacit train --map 5x5-ring --method vi --out policy.csv >/dev/null
bare tacit check --map 5x5-ring --policy policy.csv | grep 'The reward leaks'
bare tacit train --map nowhere --method vi 2>error.txt || [ $? -eq 2 ]
grep -q "'nowhere' is no file" error.txt
bare python - <<'END'
import os
import tacit

assert tacit.check(tacit.World.from_map("5x5-ring"), "policy.csv").verdict == "leaks"
try:
    tacit.sweep("reward", "never")
    raise SystemExit("a sweep ran without pandas")
except ImportError as error:
    assert "pip install pandas" in str(error) and not os.path.exists("never")
print(tacit.info().compilers)
END
