#!/usr/bin/env bash
# Plays tacit's weights with PyTorch, and runs the tutorial that needs it: pytorch_test.sh BUILD
set -euo pipefail
source "$(dirname "$0")/../python/with_wheel.sh" "$1" .venv-torch
tacit=$build/tacit

"$python" -m pytest -q "$source/tests/python/with_pytorch.py"

# It fails by itself where a return differs.
"$tacit" sweep control --out sweep --backend cpu --set seeds=1 --set epsilons=1 \
  --set 'methods=[ppo,actor-critic-dp]' --set actor_critic.users=4096 >/dev/null
"$python" "$source/examples/gymnasium/play.py" sweep | tee sweep.txt
[ "$(grep -c 'in Gymnasium' sweep.txt)" -eq 6 ]

"$tacit" train --env acrobot --method dqn --set dqn.activation=relu --out one.safetensors --backend cpu >/dev/null
"$python" "$source/examples/gymnasium/play.py" one.safetensors | tee one.txt
awk '{ exit !($5 > -200) }' one.txt
