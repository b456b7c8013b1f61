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
