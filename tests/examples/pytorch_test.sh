#!/usr/bin/env bash
# Plays tacit's weights with PyTorch, in Gymnasium's own worlds: pytorch_test.sh BUILD
set -euo pipefail
export PYTHONDONTWRITEBYTECODE=1
tacit=$(realpath "$1/tacit")
source=$(realpath "$(dirname "$0")/../..")
python=$source/.venv-torch/bin/python
[ -x "$python" ] || python=python3
if ! "$python" -c 'import gymnasium, safetensors, torch' 2>/dev/null; then
  echo "skipped: run 'make pytorch' first" && exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# It fails by itself where a return differs.
"$tacit" sweep control --out sweep --backend cpu --set seeds=1 --set epsilons=1 \
  --set 'methods=[ppo,actor-critic-dp]' --set actor_critic.users=4096 >/dev/null
"$python" "$source/examples/gymnasium/play.py" sweep | tee sweep.txt
[ "$(grep -c 'in Gymnasium' sweep.txt)" -eq 6 ]

"$tacit" train --env acrobot --method dqn --set dqn.activation=relu --out one.safetensors --backend cpu >/dev/null
"$python" "$source/examples/gymnasium/play.py" one.safetensors | tee one.txt
awk '{ exit !($5 > -200) }' one.txt
