#!/usr/bin/env bash
# Usage: compare.sh BUILD_FOLDER [TABLE...]. Prints the tables of the manual.
set -euo pipefail
build=$(cd "$1" && pwd)
protocols=$(cd "$(dirname "$0")/../../protocols" && pwd)
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

median() { sort -g | awk '{ values[NR] = $1 } END { print values[int((NR + 1) / 2)] }'; }

# Appends "seconds megabytes" to the file $1, and leaves the command's output in `output`.
measure() {
  /usr/bin/time -o usage -f '%e %M' "${@:2}" >output || (($? == 1 || $? == 3))
  tail -n 1 usage | awk '{ printf "%s %.0f\n", $1, $2 * 1.024 / 1000 }' >>"$1"
}

key() { sed -n "s/^ *\"$1\": \"\{0,1\}\([^\",]*\).*/\1/p" output | head -n 1; }

# Repetitions are interleaved, so that a machine whose speed drifts slows both sides alike.
simulator() {
  "$build/weir_bench" --benchmark_repetitions=9 --benchmark_enable_random_interleaving --benchmark_format=csv 2>/dev/null |
    awk -F, '/_median"/ { name = $1; gsub(/"|campaign\/|\/real_time_median/, "", name); time[name] = $3; rate[name] = $7; seeds[name] = $NF }
      END {
        peer = rate["ns3_phold"]
        printf "| ns-3, PHOLD | %.1f M | |\n", peer / 1e6
        printf "| phold | %.1f M | %.2f times ns-3 |\n", rate["phold"] / 1e6, rate["phold"] / peer
        split("zerobus kafka pulsar", names, " ")
        for (n = 1; n <= 3; ++n) {
          printf "| %s | %.1f M | %.2f times ns-3 | %.0f seeds |\n", names[n], rate[names[n]] / 1e6, rate[names[n]] / peer, seeds[names[n]]
        }
        printf "| zerobus, two threads | %.1f M | %.2f times one |\n", rate["zerobus_two_threads"] / 1e6,
          rate["zerobus_two_threads"] / rate["zerobus"]
        printf "Ten times the records takes %.1f times as long.\n", time["records_100k"] / time["records_10k"]
      }'
  for seeds in 1000 100000; do
    measure "memory-$seeds" "$build/weir" run zerobus --seeds "$seeds"
    echo "$seeds seeds take $(cut -d' ' -f2 "memory-$seeds") MB."
  done
}

# One process, one indivisible step for each action and sets as bits: the form that SPIN searches fastest.
two_phase_for_spin() {
  echo "byte manager[$1]; byte coordinator; unsigned sent : $1; unsigned noted : $1;"
  echo "active proctype commit() { end: do"
  echo ":: d_step { coordinator == 0 && noted == $(((1 << $1) - 1)) -> coordinator = 2 }"
  echo ":: d_step { coordinator == 0 -> coordinator = 3 }"
  for ((m = 0; m < $1; ++m)); do
    echo ":: d_step { manager[$m] == 0 -> manager[$m] = 1; sent = sent | $((1 << m)) }"
    echo ":: d_step { manager[$m] == 0 -> manager[$m] = 3 }"
    echo ":: d_step { coordinator == 2 -> assert(manager[$m] != 3); manager[$m] = 2 }"
    echo ":: d_step { coordinator == 3 -> assert(manager[$m] != 2); manager[$m] = 3 }"
    echo ":: d_step { coordinator == 0 && (sent & $((1 << m))) -> noted = noted | $((1 << m)) }"
  done
  echo "od }"
}

checker() {
  two_phase_for_spin 9 >commit.pml
  spin -a commit.pml && gcc -O2 -w -DSAFETY -DNOREDUCE -DNOFAIR -DNOBOUNDCHECK pan.c -o pan
  for _ in 1 2 3; do
    measure spin ./pan -w25
    grep -q '10340352 states, stored' output
    for jobs in 1 2; do
      measure "weir-$jobs" "$build/weir" check two-phase --set managers=9 --no-reduction --jobs "$jobs" --json
      [[ $(key states) == 10340352 ]]
    done
  done
  for run in spin weir-1 weir-2; do
    awk -v run="$run" -v time="$(median <"$run")" -v peer="$(median <spin)" '{ memory = $2 > memory ? $2 : memory }
      END { printf "| %s | %.1f s | %.1f | %d MB |\n", run, time, peer / time, memory }' "$run"
  done
}

# Usage: beside_stateright EXAMPLE CLIENTS WEIR_WORDS... Its examples use every core, and report once a second.
beside_stateright() {
  measure peer "$build/stateright/bin/$1" check "$2"
  local states
  states=$(sed -n 's/^Done.* unique=\([0-9]*\).*/\1/p' output)
  measure ours "$build/weir" check "${@:3}" --json
  echo "| \`${*:3}\` | $states | $(key states) | $(tail -n 1 peer | sed 's/ / s, /') MB | $(tail -n 1 ours | sed 's/ / s, /') MB |"
}

stateright() {
  cargo install --quiet stateright --version 0.31.0 --example paxos --example linearizable-register --root "$build/stateright"
  beside_stateright paxos 2 paxos
  beside_stateright paxos 3 paxos --set clients=3
  beside_stateright linearizable-register 2 abd --set servers=3
  check_row raft
  check_row raft --faults power-loss
}

check_row() {
  measure times "$build/weir" check "$@" --json
  echo "| \`$*\` | $(key verdict) | $(key states) | $(key depth) | $(tail -n 1 times | sed 's/ / s | /') MB |"
}

zerobus() {
  check_row zerobus
  check_row zerobus --set stream_type=persistent
  check_row zerobus --set records=4
  check_row zerobus --set recreate_attempts=1
  check_row zerobus --set streams=2 --set records=1
  check_row zerobus --set streams=2 --set records=1 --set stream_type=persistent
  check_row two-phase --set managers=10 --no-reduction
}

kafka() {
  for layer in replication group transactions; do
    cp "$protocols/kafka/scenarios/check-$layer.toml" .
    check_row "check-$layer.toml"
  done
  check_row check-group.toml --set group.protocol=consumer
  check_row check-group.toml --set num.partitions=2 --set partition.assignment.strategy=cooperative-sticky
  check_row check-group.toml --set consumers=1 --set commit=transaction
  measure large "$build/weir" run "$protocols/kafka/scenarios/large.toml" --seeds 20
  echo "20 seeds of large.toml take $(sed 's/ / s and /' large) MB."
}

pulsar() {
  check_row pulsar
  for layer in recovery exclusive failover shared key-shared; do
    cp "$protocols/pulsar/scenarios/check-$layer.toml" .
    check_row "check-$layer.toml"
  done
}

differential() {
  for layer in chain micro-batch; do
    cp "$protocols/differential/scenarios/check-$layer.toml" .
    check_row "check-$layer.toml"
  done
}

reach() {
  cp "$protocols"/*/scenarios/check-*-large.toml .
  for name in replication group transactions recovery; do
    check_row "check-$name-large.toml"
  done
  check_row check-streams-large.toml --symmetry
  check_row "$protocols/kafka/scenarios/check-replication.toml" --limit crash=2@broker
}

# What each reduction, the disk and a second rank cost or save.
states() {
  cp "$protocols"/kafka/scenarios/check-replication.toml "$protocols"/pulsar/scenarios/check-recovery.toml .
  local two_streams="zerobus --set streams=2 --set records=1"
  for search in zerobus "$two_streams" check-replication.toml check-recovery.toml; do
    check_row $search --no-reduction
    check_row $search
  done
  check_row $two_streams --symmetry
  for way in "" --lossy "--max-memory 50MB"; do
    check_row zerobus --set streams=2 --set records=1 --set stream_type=persistent --no-reduction $way
  done
  for search in "$two_streams" check-replication.toml check-recovery.toml; do
    measure one "$build/weir" check $search --jobs 1
    measure two mpirun --allow-run-as-root -n 2 "$build/weir" check $search --jobs 1 --json
    echo "| \`$search\` | $(tail -qn 1 one two | awk '{ printf "%s s | ", $1 }')$(($(key traffic_bytes) / $(key states))) bytes |"
  done
}

bugs() {
  "$build/weir_bench_bugs" >medians
  grep -v '^#' medians | while read -r protocol bug breaks source usual uniform; do
    measure times "$build/weir" run "$protocol" --bug "$bug" --time 30s --json
    row="| $protocol | [\`$bug\`]($source) | \`$breaks\` | $(key steps) | $usual | $uniform | $(tail -n 1 times | cut -d' ' -f1)"
    measure times "$build/weir" check "$protocol" --bug "$bug" --time 3s --max-disk none --json
    echo "$row | $([[ $(key verdict) == fail ]] && key steps) |"
  done
  grep '^#' medians
}

# The first half chose the exploration's odds. Each half has a core.
rare() {
  "$build/weir_bench_rare_bugs" kip-279 kafka-7128 kip-447-pending kip-447-zombie pip-282 key-moves-at-once \
    confirm-before-ensemble-change forgets-vote commits-old-term acceptor-forgets >tuned &
  "$build/weir_bench_rare_bugs" kip-320 kafka-19446 kafka-15583 commit-across-gap unfenced-recovery-read \
    deletion-erases-fence no-fence-after-write-error pip-84 votes-before-sync read-skips-write-back >untuned
  wait $!
  cat tuned untuned
}

# Each of 100 keys has one sender, and a poll follows every tenth send.
jepsen_history() {
  awk -v operations="$1" 'BEGIN {
    for (n = 0; lines < operations; ++n) {
      key = int(n / 10) % 100; offset = ends[key]++
      printf "{:index %d, :time %d, :type :invoke, :process %d, :f :send, :value [[:send %d %d]]}\n", lines++, n, key, key, n
      printf "{:index %d, :time %d, :type :ok, :process %d, :f :send, :value [[:send %d [%d %d]]]}\n", lines++, n, key, key, offset, n
      polled = polled " [" offset " " n "]"
      if (n % 10 == 9 || lines >= operations) {
        printf "{:index %d, :time %d, :type :ok, :process 100, :f :poll, :value [[:poll {%d [%s]}]]}\n", lines++, n, key, polled
        polled = ""
      }
    } }'
}

own_history() {
  awk -v records="$(($1 / 3))" 'BEGIN {
    print "{\"format\":\"weir-history\",\"version\":1}"
    form = "{\"fact\":\"%s\",\"records\":{\"stream\":\"s%d\",\"first\":%d}%s}\n"
    for (n = 0; n < records; ++n) { printf form, "Submitted", n % 100, n / 100, ""; printf form, "AckedRange", n % 100, n / 100, "" }
    for (n = 0; n < records; ++n) printf form, "Found", n % 100, n / 100, ",\"position\":" n
    print "{\"fact\":\"RunFinished\"}" }'
}

kcat_history() {
  awk -v records="$1" 'BEGIN { for (n = 0; n < records; ++n)
    printf "{\"topic\":\"t\",\"partition\":%d,\"offset\":%d,\"key\":null,\"payload\":\"{\\\"id\\\":%d}\"}\n", n % 8, n / 8, n }'
}

histories() {
  for format in own jepsen kcat; do
    local flags=(--json)
    [[ $format != kcat ]] || flags+=(--id payload.id)
    for operations in 1000000 2000000; do
      "${format}_history" "$operations" >history
      measure times "$build/weir" verify history "${flags[@]}"
      echo "| $format | $operations | $(key verdict) | $(tail -n 1 times | sed 's/ / s | /') MB |"
    done
  done
}

(($#)) || set -- simulator checker stateright states zerobus kafka pulsar differential reach histories bugs rare
for table; do
  echo "== $table"
  case $table in
  simulator | checker | stateright | states | zerobus | kafka | pulsar | differential | reach | histories | bugs | rare) "$table" ;;
  *) echo "no such table: $table" >&2 && exit 2 ;;
  esac
done
