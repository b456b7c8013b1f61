#!/usr/bin/env bash
# Everything that needs a real GPU. It runs inside the bundle, and needs no network and no build.
# Exit status: 0 all passed, 1 something failed, 77 nothing failed but something was skipped.
# A step counts as hung after STEP_SECONDS.
set -uo pipefail
cd "$(dirname "$0")" || exit 1
PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
export LD_LIBRARY_PATH=$PWD/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
[ -d bin ] || tar -xf bin.tar.xz || python3 -m tarfile -e bin.tar.xz || exit 1
report=()
passed=0 failed=0 skipped=0

skip() {
  report+=("skipped  $1")
  skipped=$((skipped + 1))
}

# step NAME COMMAND...
step() {
  local name=$1 limit=${STEP_SECONDS:-1800} started=$SECONDS
  shift
  echo "== $name"
  if timeout "$limit" "$@"; then
    report+=("passed   $name ($((SECONDS - started)) s)")
    passed=$((passed + 1))
  else
    report+=("FAILED   $name (status $?; 124 is the limit of $limit s)")
    failed=$((failed + 1))
  fi
}

finish() {
  printf '%s\n' "" "${report[@]}" "$passed passed, $failed failed, $skipped skipped"
  [ "$failed" -eq 0 ] || exit 1
  [ "$skipped" -eq 0 ] || exit 77
  exit 0
}

bin/tacit-tests --needs-gpu --count
case $? in
  0) ;;
  77) skip "every check, for want of a GPU" && finish ;;
  *) echo "the bundle does not start on this machine" && exit 1 ;;
esac

suite=(bin/tacit-tests --needs-gpu)
suites=kernels,tensor-cores cases='car-*,control-*,ppdqn*,lake-*,classifier*,fused*,tensor*'
if bin/tacit info | grep '^cuda .*, sm_75$' >/dev/null; then suites=kernels; fi
step "kernels against float64 and the CPU" "${suite[@]}" --test-suite=$suites
step "whole runs learn" "${suite[@]}" --test-suite=learning

for tool in memcheck racecheck initcheck synccheck; do
  sanitized=(compute-sanitizer --tool "$tool" --error-exitcode 1 "${suite[@]}")
  # Counting the tests opens the card and runs no kernel, so a failure here is the tool's.
  if ! "${sanitized[@]}" --count; then
    skip "compute-sanitizer $tool, which is missing or does not start on this machine"
    continue
  fi
  step "compute-sanitizer $tool" "${sanitized[@]}" --test-suite=$suites --test-case="$cases"
done

step "CUDA against the CPU: sweeps and distributions" "${suite[@]}" --test-suite=cuda-sweeps,gpu
if command -v "${CXX:-c++}" >/dev/null; then
  step "a user's world, through NVRTC" "${suite[@]}" --test-suite=cuda-worlds
else
  skip "a user's world, for want of a C++ compiler"
fi

if ldd bin/tacit-cublas-tests | grep -q 'not found'; then
  # The toolkit's own, or the one that PyTorch brings.
  for folder in "${CUDA_HOME:-/usr/local/cuda}/lib64" \
    $(python3 -c 'import glob, nvidia; print(*(d for p in nvidia.__path__ for d in glob.glob(p + "/*/lib")))' 2>/dev/null); do
    LD_LIBRARY_PATH+=:$folder
  done
fi
if ldd bin/tacit-cublas-tests | grep 'not found'; then
  skip "cuBLAS, which is not on LD_LIBRARY_PATH"
else
  step "cuBLAS against our products" bin/tacit-cublas-tests --needs-gpu
fi

step "benchmark" bin/tacit-bench --backend cuda --repeats 1
if [ "$suites" = kernels ]; then
  skip "tensor cores, which this card lacks"
else
  step "benchmark in TF32" bin/tacit-bench --learner car-dqn --precision tf32
  step "benchmark in BF16" bin/tacit-bench --learner car-dqn --precision bf16
fi

# It takes this machine's own JAX and PyTorch, and says which peers it had to skip.
if command -v python3 >/dev/null; then
  step "peers" python3 -B peers/compare.py bin --device cuda --quick --repeats 2 --updates 500 \
    --json peers.json
  if grep -qE '"(jax|rejax|torch.func|cublas)(:| on)' peers.json 2>/dev/null; then skip "some peers: see above"; fi
else
  skip "the peers, for want of python3"
fi
finish
