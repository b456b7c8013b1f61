#!/usr/bin/env bash
# Everything that needs a real GPU. It runs inside the bundle, and needs no network and no build.
set -uo pipefail

# Name, pass, limit in seconds, and what the step shows. The first pass must fit eight minutes.
steps=(
  "kernels first 30 every kernel against float64 and the CPU"
  "sweeps first 30 sweeps of several waves against the CPU, and 5,000 runs against their shards"
  "worlds first 100 a user's world through NVRTC, against the CPU"
  "benchmark first 60 the speed of each kernel"
  "preset-reward first 15 how far the preset gets"
  "preset-reward-paper first 10 the same"
  "preset-identity first 15 the same"
  "preset-identity-paper first 10 the same"
  "preset-control first 15 the same"
  "preset-offline first 15 the same"
  "preset-reward-demo first 8 the same"
  "preset-identity-demo first 8 the same"
  "preset-control-demo first 8 the same"
  "jax first 60 the car's DQN and the lake's private DQN beside JAX"
  "rejax first 60 PPO on CartPole beside rejax"
  "learning second 600 whole runs learn, and agree with the CPU in distribution"
  "memcheck second 1800 compute-sanitizer on the kernels"
  "initcheck second 1800 the same"
  "synccheck second 1800 the same"
  "racecheck second 1800 the same"
  "cublas second 120 our products against cuBLAS"
  "tensor-cores second 120 the speed of TF32 and BF16"
  "one-run second 120 the speed of one large PPO run, shared among multiprocessors"
  "peers second 1800 all work beside all peers"
)

usage() {
  cat <<'END'
usage: check.sh [--out FOLDER] [first | second | STEP]...

Without a name it runs the first pass. A pass leaves out the steps that have passed with this bundle
on this card, and a step that is named always runs. Each step leaves STEP.log and a line of
summary.txt in FOLDER, which is results/gpu-check by default. STEP_SECONDS replaces every limit.

Exit status: 0 all passed, 1 something failed, 2 bad usage, 77 nothing failed but something was skipped.

END
  local name pass limit purpose
  while read -r name pass limit purpose; do
    printf '%-22s %-6s %5s s  %s\n' "$name" "$pass" "$limit" "$purpose"
  done < <(printf '%s\n' "${steps[@]}")
}

skip() { echo "skipped, since $1" && exit 77; }
has_tensor_cores() { [[ $card != *sm_75 ]]; }
tests=(bin/tacit-tests --needs-gpu)
unusable="the GPU cannot be used"  # The tests skip such a card, but a check of it has failed.

beside() {
  command -v python3 >/dev/null || skip "python3 is missing"
  local figures=$out/$1.json
  PYTHONPATH=$PWD/python${PYTHONPATH:+:$PYTHONPATH} python3 -B -u peers/compare.py bin --device cuda \
    --quick --repeats 2 --updates 500 --json "$figures" "${@:2}" || return
  if grep '"every side: ' "$figures"; then return 1; fi
  local cause
  cause=$(grep -oE '"(jax|rejax|torch.func|cublas|tacit-file)(:| on).*"' "$figures" | paste -sd ' ')
  [ -z "$cause" ] || skip "a peer did not run: $cause"
}

against_cublas() {
  local folder
  # The toolkit's own, or the one that PyTorch brings.
  for folder in "${CUDA_HOME:-/usr/local/cuda}/lib64" \
    $(python3 -c 'import glob, nvidia; print(*(d for p in nvidia.__path__ for d in glob.glob(p + "/*/lib")))' 2>/dev/null); do
    LD_LIBRARY_PATH+=:$folder
  done
  "$@"
}

# Runs in a process of its own, under the step's limit.
do_step() {
  local suites=kernels
  if has_tensor_cores; then suites+=,tensor-cores; fi
  case $1 in
    kernels) "${tests[@]}" --test-suite=$suites ;;
    sweeps) "${tests[@]}" --test-suite=cuda-sweeps ;;
    worlds)
      command -v "${CXX:-c++}" >/dev/null || skip "a C++ compiler is missing"
      "${tests[@]}" --test-suite=cuda-worlds
      ;;
    benchmark) bin/tacit-bench --backend cuda --repeats 1 ;;
    preset-*) exec bin/tacit sweep "${1#preset-}" --backend cuda --out "$work/$1" ;;
    jax) beside jax --peers jax --works dqn dp-dqn ;;
    rejax) beside rejax --peers rejax --works cartpole-ppo ;;
    learning) "${tests[@]}" --test-suite=learning,gpu ;;
    *check)
      local sanitized=(compute-sanitizer --tool "$1" --error-exitcode 1 "${tests[@]}")
      # Counting the tests opens the card and runs no kernel, so a failure here is the tool's.
      "${sanitized[@]}" --count || skip "compute-sanitizer is missing, or does not start on this machine"
      "${sanitized[@]}" --test-suite=$suites \
        --test-case='car-*,control-*,ppdqn*,lake-*,classifier*,fused*,tensor*'
      ;;
    cublas)
      if against_cublas ldd bin/tacit-cublas-tests | grep 'not found'; then
        skip "cuBLAS is not on LD_LIBRARY_PATH"
      fi
      against_cublas bin/tacit-cublas-tests --needs-gpu
      ;;
    tensor-cores)
      has_tensor_cores || skip "this card has none"
      bin/tacit-bench --learner car-dqn --precision tf32 &&
        bin/tacit-bench --learner car-dqn --precision bf16 --backend cuda &&
        bin/tacit-bench --learner env-ppo --precision bf16 --backend cuda
      ;;
    one-run)
      bin/tacit-bench --learner env-ppo --backend cuda --runs 1 --set 'ppo.hidden=[256,256]' \
        --set ppo.envs=256 --set ppo.minibatches=8 --set ppo.steps=1048576
      ;;
    peers) against_cublas beside peers ;;
  esac
}

# A preset is meant to be stopped at its limit, but must still be moving then.
preset_verdict() {
  local log=$out/$1.log progress failed
  progress=$(grep -E '/[0-9]+ runs( .* left)?$|^[0-9]+ runs \(' "$log" | sed -E 's/.*\] +//')
  failed=$(grep -scP '"status":"(?!ok")[a-z-]+"' "$work/$1/runs.jsonl")
  if [ -z "$progress" ]; then
    echo "FAILED it made no progress"
  elif [[ $progress != *$'\n'* ]] && ! grep -qE '^Finished runs are kept|^[0-9]+ runs \(' "$log"; then
    echo "FAILED it hung at $progress"
  elif [[ ${failed:-0} -gt 0 && $1 != preset-identity-paper ]]; then # That one diverges on a CPU too.
    echo "FAILED $failed of its runs did not end well"
  else
    echo "passed ${progress##*$'\n'}"
  fi
}

# Prints the verdict on a step from its exit status, and what its log says of the reason or the time.
verdict() {
  local name=$1 status=$2 limit=$3 log=$out/$1.log
  if [[ $name == preset-* && $status =~ ^(0|124)$ ]]; then preset_verdict "$name" && return; fi
  if grep -q "$unusable" "$log"; then echo "FAILED $unusable" && return; fi
  case $status in
    0) echo "passed" ;;
    77) echo "skipped $(sed -n 's/^skipped, //p' "$log" | tail -n 1)" ;;
    124 | 137) echo "FAILED stopped at its limit of $limit s; STEP_SECONDS allows more" ;;
    *) echo "FAILED exit status $status" ;;
  esac
}

line_of() { grep -s "^$1 " "$out/summary.txt"; }

run_step() {
  local name=$1 limit=${STEP_SECONDS:-$2} started=$SECONDS status word detail alone=()
  echo "== $name, for $limit s at most"
  # A preset is one process, and a second signal to its group would cut its last words off.
  [[ $name != preset-* ]] || alone=(--foreground)
  timeout "${alone[@]}" --kill-after=1 "$limit" bash "$self" --do "$name" >"$out/$name.log" 2>&1 &
  wait $!
  status=$?
  tail -n 40 "$out/$name.log"
  read -r word detail <<<"$(verdict "$name" "$status" "$limit")"
  {
    grep -v "^$name " "$out/summary.txt"
    printf '%-22s %-7s %4d s  %s\n' "$name" "$word" $((SECONDS - started)) "$detail"
  } >"$out/summary.new"
  mv "$out/summary.new" "$out/summary.txt"
}

if [ "${1-}" = --do ]; then
  do_step "$2"
  exit
fi

out=results/gpu-check
asked=()
while [ $# -gt 0 ]; do
  case $1 in
    -h | --help) usage && exit ;;
    --out) out=${2:?--out needs a folder} && shift ;;
    *)
      if ! printf '%s\n' first second "${steps[@]%% *}" | grep -qxF -- "$1"; then
        echo "check.sh: '$1' is no pass and no step; --help lists them" >&2 && exit 2
      fi
      asked+=("$1")
      ;;
  esac
  shift
done
is_asked() { [[ " ${asked[*]:-first} " == *" $1 "* ]]; }

out=$(realpath -m "$out")
self=$(realpath "$0")
cd "$(dirname "$self")" || exit 1
PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
export LD_LIBRARY_PATH=$PWD/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# A newer bundle may have been copied over one that was unpacked.
bundle=$(cksum <bin.tar.xz | cut -d ' ' -f 1) || exit 1
if [ "$(cat unpacked 2>/dev/null)" != "$bundle" ]; then
  rm -rf bin lib python
  tar -xf bin.tar.xz || python3 -m tarfile -e bin.tar.xz || exit 1
  echo "$bundle" >unpacked
fi

opened=$(timeout 15 "${tests[@]}" --count)
case $? in
  0) card=$(sed -n 's/^on the //p' <<<"$opened") ;;
  77) echo "$opened" && if [[ $opened == *"$unusable"* ]]; then exit 1; else exit 77; fi ;;
  *) echo "$opened" && echo "the bundle does not start on this machine" && exit 1 ;;
esac

work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
trap 'kill $! 2>/dev/null; wait; exit 130' INT TERM
export card out work

# Verdicts on another bundle or card say nothing of this one.
mkdir -p "$out" || exit 1
heading="# $card; bundle $bundle"
if [ "$(head -n 1 "$out/summary.txt" 2>/dev/null)" != "$heading" ]; then
  [ ! -e "$out/summary.txt" ] || mv --backup=numbered "$out/summary.txt" "$out/earlier-summary.txt"
  echo "$heading" >"$out/summary.txt"
fi

report=()
for step in "${steps[@]}"; do
  read -r name pass limit _ <<<"$step"
  is_asked "$name" || is_asked "$pass" || continue
  if is_asked "$name" || [[ ! $(line_of "$name") =~ ^[^\ ]+\ +passed ]]; then run_step "$name" "$limit"; fi
  report+=("$(line_of "$name")")
done
printf '%s\n' "" "$heading" "${report[@]}" "The logs are in $out."
verdicts=$(printf '%s\n' "${report[@]}" | awk '{ print $2 }')
[[ $verdicts != *FAILED* ]] || exit 1
[[ $verdicts != *skipped* ]] || exit 77
