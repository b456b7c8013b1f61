#!/usr/bin/env bash
# Opt-in, as root: test.sh BUILD. It starts a one-node Slurm of its own from Debian's slurmctld,
# slurmd, slurm-client and munge, and checks that a job array gives the bytes of one sweep.
set -euo pipefail
export TACIT=$(realpath "$1/tacit")
submit=$(realpath "$(dirname "$0")/../../examples/slurm/submit.sh")
for program in munged slurmctld slurmd sbatch; do
  command -v $program >/dev/null || { echo "skipped: $program is not installed" && exit 77; }
done
work=$(mktemp -d)
chmod 755 "$work"
daemons=()
trap 'kill "${daemons[@]}" 2>/dev/null; wait; rm -rf "$work"' EXIT
cd "$work"

mkdir state spool
head -c 128 /dev/urandom >munge.key
chmod 600 munge.key
munged --foreground --force --key-file munge.key --socket "$work/munge" --pid-file munge.pid \
  --seed-file munge.seed >munge.log 2>&1 &
daemons+=($!)
port=$((20000 + RANDOM % 10000))
export SLURM_CONF=$work/slurm.conf
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
AuthInfo=socket=$work/munge
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node Default=YES
CONF
for _ in $(seq 50); do [ -S munge ] || sleep 0.1; done
slurmctld -D >slurmctld.log 2>&1 &
daemons+=($!)
slurmd -D -N node >slurmd.log 2>&1 &
daemons+=($!)
for _ in $(seq 30); do [ "$(sinfo -h -o %t 2>/dev/null)" = idle ] || sleep 1; done

study=(reward-demo --backend cpu --set maps=5x5 --set 'epsilons=[1, inf]' --set dqn.updates=200
  --set ppo.rounds=20)
"$submit" 3 "my results" "${study[@]}"
for _ in $(seq 120); do [ -z "$(squeue -h)" ] || sleep 1; done
"$TACIT" sweep "${study[@]}" --out whole >/dev/null
if ! diff -r -x manifest.json whole "my results"; then
  tail -n 20 ./*.log "my results.shards"/logs/*
  exit 1
fi
echo "three shards on Slurm gave the bytes of one sweep"
