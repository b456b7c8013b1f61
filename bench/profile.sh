#!/usr/bin/env bash
# Profiles tacit-bench on the GPU, into OUT: profile.sh PROGRAM OUT [flags of tacit-bench]...
set -euo pipefail
program=$1
out=$2
shift 2
PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
[ $# -gt 0 ] || set -- --learner car-dqn --set dqn.updates=1000
command=("$program" --backend cuda --repeats 1 "$@")

# Unprofiled first: it names a bad flag or a missing GPU, and its times are the true ones.
"${command[@]}"
command -v ncu >/dev/null || { echo "Nsight Compute (ncu) is not on PATH" >&2 && exit 1; }
mkdir -p "$out"
# A learner's slices start short and grow. The other kernels have few launches.
skip=3
[[ " $* " =~ (-steps|-rollout|vi-dp-bellman)\  ]] && skip=0
# Shared and rented machines do not let ncu set the clocks.
ncu --set full --clock-control none --import-source yes --nvtx --nvtx-exclude 'fma-peak/' \
  --nvtx-exclude 'warm-up/' --launch-skip "${SKIP:-$skip}" --launch-count 1 \
  --kernel-name regex:advance_on_block --force-overwrite --export "$out/kernel" \
  "${command[@]}" >/dev/null
ncu --import "$out/kernel.ncu-rep" --page details
if command -v nsys >/dev/null; then
  nsys profile --trace cuda,nvtx --stats true --force-overwrite true --output "$out/timeline" "${command[@]}"
else
  echo "No timeline: Nsight Systems (nsys) is not on PATH."
fi
