#!/usr/bin/env bash
# Runs a sweep as a Slurm job array, and merges its shards when all have ended.
#
#   submit.sh SHARDS OUT STUDY [flags of tacit sweep]...
#
# Shards go into OUT.shards/, with their logs, and the merged results into OUT. Both must be on a
# file system that all nodes share. Submit it again to resume shards that were cut off. Options for
# sbatch go in SBATCH_FLAGS, as in SBATCH_FLAGS='--account lab --gpus 1 --cpus-per-task 16'. The
# merge takes them too, unless MERGE_FLAGS is set; it needs no GPU. All shards must run on one kind
# of device. It prints the job number of the merge.
set -euo pipefail
if [ $# -lt 3 ] || ! [[ $1 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 SHARDS OUT STUDY [flags of tacit sweep]..." >&2
  exit 2
fi
shards=$1
out=$(realpath -m "$2")
shift 2
tacit=$(realpath "$(command -v "${TACIT:-tacit}")")
read -ra flags <<<"${SBATCH_FLAGS:-}"
read -ra merge_flags <<<"${MERGE_FLAGS-${SBATCH_FLAGS:-}}"

# Bad input is found here, and not in the queue. A dry run needs no GPU, which a login node may lack.
"$tacit" sweep "$@" --dry-run >&2
mkdir -p "$out.shards/logs"

array=$(sbatch --parsable --job-name tacit --array "0-$((shards - 1))" \
  --output "$out.shards/logs/%a.log" "${flags[@]}" <<JOB
#!/usr/bin/env bash
exec ${tacit@Q} sweep ${*@Q} --shard "\$SLURM_ARRAY_TASK_ID/$shards" \
  --out ${out@Q}".shards/\$SLURM_ARRAY_TASK_ID"
JOB
)
# It runs even if a shard failed, so that its log names the shards to resume.
sbatch --parsable "${merge_flags[@]}" --job-name tacit-merge --dependency "afterany:${array%%;*}" \
  --output "$out.shards/logs/merge.log" <<JOB
#!/usr/bin/env bash
exec ${tacit@Q} merge ${out@Q}.shards/[0-9]* --out ${out@Q}
JOB
