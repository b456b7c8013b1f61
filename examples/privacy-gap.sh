#!/usr/bin/env bash
# A per-transition ε of 0.1 does not protect the reward. With a large replay ring one tile's reward
# is in thousands of transitions, and the audit shows a reward-level ε of 2 or more.
# Further arguments go to the audit, as in: examples/privacy-gap.sh --trials 1000 --json
set -euo pipefail
trials=(--trials 150)
[[ " $* " == *" --trials"* ]] && trials=()
exec "${TACIT:-build/tacit}" audit --map 5x5-open --method dqn-dp-adam --epsilon 0.1 "${trials[@]}" \
  --set dqn.ring=500000 --set dqn.batch=2048 --set dqn.steps_per_update=1000 "$@"
