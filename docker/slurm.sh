#!/bin/bash
#SBATCH --job-name=netspine
#SBATCH --ntasks=8
#SBATCH --cpus-per-task=2
#SBATCH --mem-per-cpu=4G
#SBATCH --time=01:00:00
#
# `netspine extract` on a Dask cluster that lasts as long as the job, with one worker a task:
#
#   sbatch docker/slurm.sh netspine.sif edges.parquet -o backbone --memory-limit 2GB
#
# Submit from a folder that all nodes share. APPTAINER_BIND mounts further folders, and
# NETSPINE_INTERFACE names a network interface such as ib0.
#
# A scheduler runs any code sent to it, and other users can reach its port. So every connection
# needs a key that is made for this job, and deleted with it.
set -euo pipefail

if (($# < 2)); then
  echo "usage: sbatch slurm.sh IMAGE INPUT -o OUT [options of netspine extract]" >&2
  exit 2
fi
image=$1
shift
tasks=${SLURM_NTASKS:?submit this script with sbatch}
cores=${SLURM_CPUS_PER_TASK:-1}
memory=auto
if [[ -n ${SLURM_MEM_PER_CPU:-} ]]; then
  memory=$((SLURM_MEM_PER_CPU * cores))MiB
fi

private=$(mktemp -d "$PWD/.netspine-job-XXXXXXXX")
scheduler_file=$private/scheduler.json
cluster=()
client=

stop() {
  # The client goes first, since it needs the workers to clear away its scratch files.
  for process in $client ${cluster[@]+"${cluster[@]}"}; do
    kill "$process" 2>/dev/null || true
    wait "$process" || true
  done
  rm -rf "$private"
}
trap stop EXIT
trap 'exit 143' TERM
trap 'exit 130' INT

# Without this, a client whose workers have died would wait until the time limit.
run_client() {
  "${container[@]}" "$@" &
  client=$!
  while kill -0 "$client" 2>/dev/null; do
    for process in "${cluster[@]}"; do
      if ! kill -0 "$process" 2>/dev/null; then
        echo "Error: the scheduler or the workers stopped; see their messages above" >&2
        exit 1
      fi
    done
    sleep 0.2
  done
  local finished=$client
  client=
  wait "$finished"
}

# The environment is passed on, because --cleanenv would drop Slurm's CUDA_VISIBLE_DEVICES.
unset PYTHONHOME PYTHONPATH
export NETSPINE_TLS=$private NETSPINE_CACHE=${NETSPINE_CACHE:-$PWD} NETSPINE_THREADS=$cores
container=(apptainer exec --no-home --bind "$PWD" --pwd "$PWD")
if [[ -n ${SLURM_JOB_GPUS:-} ]]; then
  container+=(--nv)
fi
container+=("$image" /opt/netspine/bin/entrypoint)

network=(--protocol tls --scheduler-file "$scheduler_file")
network+=(--no-dashboard --dashboard-address 127.0.0.1:0)
if [[ -n ${NETSPINE_INTERFACE:-} ]]; then
  network+=(--interface "$NETSPINE_INTERFACE")
fi

"${container[@]}" make-keys "$private"

"${container[@]}" dask scheduler --port 0 "${network[@]}" &
cluster=("$!")
srun --ntasks="$tasks" --cpus-per-task="$cores" --export=ALL "${container[@]}" \
  dask worker --nthreads 1 --memory-limit "$memory" --death-timeout 300 "${network[@]}" &
cluster=("$!" "${cluster[@]}")

run_client python -c '
import sys, distributed
with distributed.Client(scheduler_file=sys.argv[1]) as client:
    client.wait_for_workers(int(sys.argv[2]), timeout=300)
' "$scheduler_file" "$tasks"
run_client netspine extract "$@" --scheduler-file "$scheduler_file"
