#!/usr/bin/env bash
# How much of the models in protocols/ the shipped scenarios, bugs and settings files reach, with no test. Fails below 95% of the lines.
set -euo pipefail
build=$1 source=$(cd "$(dirname "$0")/.." && pwd)
cd "$(mktemp -d)" && trap 'rm -rf "$PWD"' EXIT
find "$build" -name '*.gcda' -delete

weir() { "$build/weir" "$@" >output 2>&1 || (($? == 1)) || { cat output && echo "weir $* went wrong" && exit 1; }; }
campaign() { weir run "$@" --verbose; cat output >>campaigns; }

for protocol in zerobus kafka pulsar differential; do
  campaign "$protocol" --seeds 10000
  weir list settings "$protocol"
done
for protocol in kafka pulsar; do
  campaign "$protocol" --faults default,operations --fixed --seeds 600
done
for protocol in two-phase alternating-bit ping-pong jugs raft paxos abd; do
  weir check "$protocol"
done
weir run phold --seeds 1 --set events=1000
for scenario in "$source"/protocols/*/scenarios/*.toml; do
  campaign "$scenario" --time 2s --shrink 10ms
done
# Some probes need a fault that only a scenario allows.
sed -n 's/  *never$//p' campaigns | sort -u | while IFS= read -r probe; do
  grep -F -- "$probe " campaigns | grep -v ' never$' >/dev/null || { echo "Never reached:$probe" && exit 1; }
done
for experiment in "$source"/docs/experiments/*.toml; do
  weir sweep "$experiment" --seeds 1 --set records=100 --shrink 0
done
"$build/weir" list bugs | awk '/--bug/ { print $1, $3 }' | while read -r protocol bug; do
  weir run "$protocol" --bug "$bug" --seeds 100000 --shrink 20ms
  weir run "$protocol" --bug "$bug" --fixed --seeds 100
done
cp -r "$source/docs/examples/settings" . && (cd settings && PATH=$build:$PATH "$source/tests/doc_commands.sh" README.md)

# A line of a header counts once, and is reached if any unit reached it. Those that none did are printed.
find "$build/protocols" -name '*.gcno' -exec gcov --stdout --source-prefix "$source" --relative-only {} + 2>/dev/null |
  awk -F: '$3 == "Source" && $2 == 0 { file = $4 }
    file ~ /^protocols\// && file !~ /\/(wire|programs)\// && $2 > 0 && $1 ~ /^ *([0-9]+\*?|#####|=====)$/ { hits[file ":" ($2 + 0)] += $1 }
    END {
      for (line in hits) { ++lines; if (hits[line]) ++reached; else print line | "sort -V" }
      close("sort -V")
      printf "%d of %d lines are reached: %.1f%%\n", reached, lines, 100 * reached / lines
      exit reached < 0.95 * lines
    }'
