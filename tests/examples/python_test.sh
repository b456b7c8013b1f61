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

# Two made-up homes: one cooks in the evening, and one at noon.
"$python" - <<'END'
import numpy as np, pandas as pd
times = pd.date_range("2024-01-01", periods=48 * 7 * 14, freq="30min")
for seed, (name, peak) in enumerate([("home", 19), ("cover", 12)]):
    random = np.random.default_rng(seed)
    kwh = random.lognormal(-2.3, 0.5, len(times)) * np.where(abs(times.hour - peak) < 2, 4, 1)
    readings = pd.DataFrame({"meter": 7, "time": times, "kwh": kwh.round(3)})
    readings.drop(index=[100, 101]).to_csv(f"{name}.csv", index=False)
END
"$python" "$source/examples/household/hide.py" home.csv cover.csv --out household --seeds 1 \
  --lambdas 10 --steps 600000 2>log | tee household.txt
awk '/No battery/ { plain = $(NF - 2) } /PPO/ { hidden = $(NF - 2) }
  END { exit !(plain > 0.98 && hidden < plain - 0.03) }' household.txt

"$TACIT" sweep reward --out sweep --backend cpu --set maps=5x5-ring --set seeds=1 --set epsilons=1 \
  --set "mdps=['mdps/FrozenLake.csv', '$source/tests/cases/stock.csv']" \
  --set dqn.updates=100 --set ppo.rounds=10 >/dev/null
"$python" "$source/examples/load_weights.py" sweep | grep 'reproduced 27 of 27'
"$python" "$source/examples/load_weights.py" "$source/tests/stored/format-1/reward"
