#!/usr/bin/env bash
# Each of the given builds of weir must give, with three jobs, the reports that the first gives on one.
set -euo pipefail
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

commands=(
  "run zerobus --seeds 300"
  "run zerobus --seeds 200 --seed 1000000 --set stream_type=persistent --faults default,bad-acks"
  "run zerobus --bug failed-replay-discards --shrink 100ms"
  "run kafka --seeds 60"
  "run kafka --bug kip-101 --shrink 30ms"
  "check kafka --late-links 0"
  "run $(dirname "$0")/serve/kcat.toml --allow-programs --seeds 3"
  "run pulsar --seeds 60"
  "check pulsar --bug key-moves-at-once"
  "run differential --seeds 60"
  "check paxos --bug ignores-accepted-value"
  "run raft --seeds 6"
  "run phold --seeds 3 --set events=20000"
  "run two-phase --seeds 200 --faults drop,crash,partition,delay"
  "check zerobus --set records=1 --no-reduction"
)

for command in "${commands[@]}"; do
  rm -f "$out/expected"
  for weir; do
    for jobs in $([[ -e $out/expected ]] || echo 1) 3; do
      status=0
      "$weir" $command --jobs "$jobs" --json --out "$out" >"$out/whole" || status=$?
      ((status <= 1)) || { echo "$weir $command exited with $status" && exit 1; }
      # A failure file's name has a hash of its contents, so those are compared too.
      # Of the steps taken and those pruned, only the sum is promised.
      grep -Ev '"(replay|peak_memory_bytes|disk_bytes)"' "$out/whole" |
        awk '/^  "(transitions|pruned)":/ { steps += $2; next } 1; END { print "steps:", steps + 0 }' >"$out/report"
      [[ -e $out/expected ]] || cp "$out/report" "$out/expected"
      diff "$out/expected" "$out/report" || { echo "$weir $command --jobs $jobs differs from $1" && exit 1; }
    done
  done
  echo "same in $# builds: $command$(grep -E '^  "(digest|states)"' "$out/expected" | tr -d '",')"
done
