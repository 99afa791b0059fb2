#!/usr/bin/env bash
# What only real processes show: schedulers' environments, signals, and outputs that fail.
set -euo pipefail
weir=$1 part=$2
cd "$(mktemp -d)" && trap 'rm -rf "$PWD"' EXIT
unset "${!SLURM_@}" "${!OMPI_@}" JOB_COMPLETION_INDEX

# The status, and words that must be on standard error.
refused() {
  local status=0
  "${@:3}" 2>errors || status=$?
  ((status == $1)) && grep -qF -- "$2" errors || { cat errors >&2 && echo "${*:3} exited with $status" >&2 && exit 1; }
}

stop_and_resume() {
  "$weir" "${@:2}" --json >whole.json
  "$weir" "${@:2}" --json --jobs 1 >/dev/null &
  until compgen -G 'weir-out/*.progress' >/dev/null; do kill -0 $!; sleep 0.02; done
  kill "-$1" $!
  ! wait $! || { echo "it ended before the signal" && exit 1; }
  refused 0 "resuming after" "$weir" "${@:2}" --json >resumed.json
  cmp whole.json resumed.json
  [[ -z $(compgen -G 'weir-out/*.progress') ]]
}

# What a search found, without what it cost.
findings() {
  python3 -c 'import json, sys
report = json.load(sys.stdin)
print([report[key] for key in ("verdict", "states", "transitions", "depth", "properties", "cut_off")])'
}

case $part in
mpirun)
  for command in "run kafka --seeds 300" "sweep zerobus --vary wait=each,none --seeds 9"; do
    mpirun --allow-run-as-root --oversubscribe -n 3 "$weir" $command --shard auto --jobs 1 >/dev/null
    cmp <("$weir" merge weir-out/*-shard-*.json --json) <("$weir" $command --json)
    rm -r weir-out
  done
  ranks=(mpirun --allow-run-as-root --oversubscribe -n 3)
  for search in "zerobus --set records=2" "zerobus --bug close-signal-extends-pause"; do
    "${ranks[@]}" "$weir" check $search --json >shared.json 2>/dev/null || (($? == 1))
    "$weir" check $search --json >alone.json || (($? == 1))
    grep -q '"ranks": 3' shared.json
    findings <shared.json >shared
    findings <alone.json | cmp shared
  done
  refused 2 "different searches" "${ranks[@]}" sh -c "$weir"' check two-phase --set managers=$((2 + OMPI_COMM_WORLD_RANK))'
  (($("${ranks[@]}" "$weir" check two-phase --alone | grep -c PASS) == 3))
  ;;
schedulers)
  is_shard() { env "${@:3}" "$weir" run zerobus --seeds 60 --shard "$2" >/dev/null && rm weir-out/*-shard-"$1".json; }
  array=(SLURM_ARRAY_TASK_{ID=30,COUNT=3,MIN=10,MAX=30,STEP=10})
  is_shard 1-of-4 auto SLURM_PROCID=1 SLURM_NTASKS=4
  is_shard 2-of-3 auto "${array[@]}" SLURM_PROCID=0
  is_shard 5-of-6 auto "${array[@]}" SLURM_PROCID=1 SLURM_NTASKS=2
  is_shard 3-of-5 auto/5 JOB_COMPLETION_INDEX=3
  refused 2 "give auto/N" env JOB_COMPLETION_INDEX=3 "$weir" run zerobus --shard auto
  refused 2 "has gaps" env "${array[@]}" SLURM_ARRAY_TASK_COUNT=2 "$weir" run zerobus --shard auto
  refused 2 "auto found no" "$weir" run zerobus --shard auto
  SLURM_PROCID=0 SLURM_NTASKS=4 "$weir" check two-phase >/dev/null
  ;;
resume)
  stop_and_resume KILL run kafka --seeds 3000
  stop_and_resume TERM run kafka --seeds 3000
  stop_and_resume KILL sweep zerobus --vary wait=each,none --set records=50 --seeds 6000

  search=(check two-phase --set managers=9 --json)
  "$weir" "${search[@]}" --jobs 1 >/dev/null &
  until compgen -G 'weir-out/*.checkpoint' >/dev/null; do kill -0 $!; sleep 0.02; done
  sleep 0.5 && kill -KILL $! && ! wait $! && sleep 0.2
  refused 0 "resuming after" "$weir" "${search[@]}" --max-memory 150MB >resumed.json
  grep -q '"states": 10340352' resumed.json && grep -q '"spilled": true' resumed.json || exit 1
  [[ -z $(compgen -G 'weir-out/*.checkpoint') ]]
  ;;
outputs)
  refused 2 "standard output cannot be written" "$weir" run zerobus --seeds 9 >/dev/full
  refused 2 "No space left on device" "$weir" run zerobus --seeds 9 --junit /dev/full >/dev/null
  exec {closed}> >(true) && wait $!
  refused 2 "standard output cannot be written" "$weir" list bugs >&"$closed"
  touch file
  refused 1 "choose another folder with --out" "$weir" run zerobus --bug ack-before-sync --shrink 0 --out file/below >/dev/null
  (ulimit -f 1 && refused 1 "cannot be written" "$weir" run zerobus --bug ack-before-sync --shrink 0 >/dev/null)
  [[ -z $(ls -A weir-out) ]]

  "$weir" sweep zerobus --vary records=3,4 --seeds 3 >/dev/null &
  "$weir" sweep zerobus --vary records=5,6 --seeds 3 >/dev/null
  wait $!
  (($(ls -A weir-out | wc -l) == 4))
  ;;
esac
