#!/usr/bin/env bash
# Runs the Python examples: python_test.sh BUILD
set -euo pipefail
source "$(dirname "$0")/../python/with_wheel.sh" "$1" .venv
TACIT=$build/tacit

# It fails by itself where a return differs.
"$python" "$source/examples/gymnasium/export.py" mdps 2>log | tee export.txt
awk '$1 == "Taxi" { played = $4 } END { exit !(played > 4) }' export.txt
"$python" "$source/examples/gymnasium/check_and_release.py" 2>log | tee release.txt
awk '/^Q-learning/ { before = $(NF - 4); beaten = $(NF - 2) }
  END { exit !(beaten == "1/1" && $(NF - 4) < before) }' release.txt
"$python" "$source/examples/gymnasium/sepsis_logs.py" 2>log | tee sepsis.txt
awk '/clinicians/ { before = $NF } END { exit !($NF > before + 0.02) }' sepsis.txt

"$TACIT" sweep reward --out sweep --backend cpu --set maps=5x5-ring --set seeds=1 --set epsilons=1 \
  --set "mdps=['mdps/FrozenLake.csv', '$source/tests/cases/stock.csv']" \
  --set dqn.updates=100 --set ppo.rounds=10 >/dev/null
"$python" "$source/examples/load_weights.py" sweep | grep 'reproduced 27 of 27'
"$python" "$source/examples/load_weights.py" "$source/tests/stored/format-1/reward"
