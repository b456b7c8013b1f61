#!/usr/bin/env bash
# Runs compare.py with a Python that has the peers: $PYTHON, or python3, or one that it sets up in
# .venv-peers. Whatever cannot be installed is then reported as skipped.
set -euo pipefail
here=$(dirname "$0")
has_peers() {
  "$1" -c 'import importlib.util as u, sys
sys.exit(not all(map(u.find_spec, ["jax", "optax", "torch", "opacus", "rejax", "rltools"])))' 2>/dev/null
}

python=${PYTHON:-python3}
if [ -z "${PYTHON:-}" ] && ! has_peers python3; then
  own=$here/../../.venv-peers
  if ! has_peers "$own/bin/python"; then
    echo "Installing the peers into .venv-peers; PyTorch is several gigabytes." >&2
    for_gpu=()
    nvidia-smi -L >/dev/null 2>&1 && for_gpu=('jax[cuda12]')
    python3 -m venv "$own" &&
      "$own/bin/pip" install --quiet -r "$here/requirements.txt" "${for_gpu[@]}" ||
      echo "The peers could not be installed." >&2
  fi
  [ -x "$own/bin/python" ] && python=$own/bin/python
fi
exec "$python" -B "$here/compare.py" "$@"
