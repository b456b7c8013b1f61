#!/usr/bin/env bash
# Which options each job of submit.sh gets, by a stand-in for sbatch: flags_test.sh BUILD
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
printf '#!/bin/sh\necho "$*" >>"%s/calls"\necho 7\n' "$work" >"$work/sbatch"
chmod +x "$work/sbatch"
export PATH=$work:$PATH TACIT=$1/tacit SBATCH_FLAGS='--account lab --gpus 1'

# Prints the options of the array, and then those of the merge.
submit() {
  rm -f "$work/calls"
  "$(dirname "$0")/../../examples/slurm/submit.sh" 2 "$work/out" reward-demo >/dev/null 2>&1
  grep -o -- '--account [a-z]*\( --gpus 1\)\?' "$work/calls" | paste -sd '|'
}

set -x
[ "$(submit)" = '--account lab --gpus 1|--account lab --gpus 1' ]
[ "$(MERGE_FLAGS='--account other' submit)" = '--account lab --gpus 1|--account other' ]

# The login node has no GPU, and still finds the flags that every shard would refuse.
status_with() {
  rm -f "$work/calls"
  CUDA_VISIBLE_DEVICES='' "$(dirname "$0")/../../examples/slurm/submit.sh" 2 "$work/out" "$@" >/dev/null 2>&1 &&
    echo 0 || echo $?
}
[ "$(status_with identity --precision bf16)" = 0 ]
[ "$(status_with identity --backend=cuda --precision=tf32)" = 0 ]
[ "$(wc -l <"$work/calls")" = 2 ]
[ "$(status_with reward --precision bf16)" = 2 ]
[ "$(status_with identity --precision tf32 --backend cpu)" = 2 ]
[ "$(status_with identity --backend gpu)" = 2 ]
[ ! -e "$work/calls" ]
