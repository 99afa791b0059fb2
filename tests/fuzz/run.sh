#!/usr/bin/env bash
# Usage: run.sh FOLDER SECONDS. Fuzzes the parsers with libFuzzer, under the address and undefined-behaviour sanitizers.
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd) folder=$1 seconds=$2
CXX=clang++-19 cmake -S "$source" -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug -DWEIR_TESTS=OFF -DWEIR_FUZZ=ON \
  -DCMAKE_CXX_FLAGS_DEBUG="-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all" >/dev/null
cmake --build "$folder" --target fuzz_{properties,edn,zerobus,kafka} --parallel 2

cd "$folder" && mkdir -p corpus-{properties,edn,zerobus,kafka}
cp "$source"/docs/examples/settings/*.{properties,env,txt} corpus-properties
cp "$source"/tests/cli/samples/*.edn corpus-edn
fields='{"name":"a","type":["null","string",{"type":"map","values":"R"},{"type":"array","items":"double"}]},'
fields+='{"name":"b","type":[{"type":"enum","name":"E","symbols":["X"]},{"type":"fixed","name":"F","size":1}]}'
for seed in 'E\n\t\n\5a.b.c \2||\22\6\10\0\32\2{}' 'P\n\v\n\t\n\5a.b.c \2||"\10\10\0\32\4\n\2{}' 'R\22\1s||' \
  'p\n\1R\22\t\n\1a\30\1 \3(\21\22\14\n\1b\30\2 \1(\v2\1R||\n\1\1\22\2\10\1' \
  'a{"type":"record","name":"R","fields":['"$fields"']}||\2\2x\0\0' '2\0\0\5\0\0\0\0\0\1\0\0\0\0\0||' \
  '1POST /oidc/v1/token HTTP/1.1\r\nAuthorization: Basic YTpi\r\nContent-Length: 29\r\n\r\n||grant_type=client_credentials'; do
  printf "$seed" >"corpus-zerobus/${seed:0:1}"
done
# A member that joins, syncs, commits and leaves; a transaction; a member under KIP-848; and a topic's life.
topic='\0\0\0\1\0\4weir\0\0\0\1\0\0\0\0' member='\0\1g\0\0\0\1\0\17weir-member-0.0' producer='\0\1t\0\0\0\0\0\0\0\0\0\0'
printf '\13\1\0\1g\0\0\27\160\0\0\0\1\0\0\0\1c\0\0\0\1\0\1r\0\0\0\1m||\16\0'"$member"'\0\0\0\0||\10\5'"$member$topic"'\0\0\0\0\0\0\0\1\0\0||\17\0\0\0\0\1\0\1g||\15\0\0\1g\0\17weir-member-0.0||\52\0\0\0\0\1\0\1g' >corpus-kafka/group
printf '\30\0'"$producer$topic"'||\0\3\0\1t\377\377\0\0\1\0'"$topic"'\0\0\0\15\20\0\1\22\0\0\0\1\1\2\2h\1||\31\0'"$producer"'\0\1g||\34\0\0\1t\0\1g\0\0\0\0\0\0\0\0\0\0'"$topic"'\0\0\0\0\0\0\0\1\0\0||\32\0'"$producer"'\1||\1\4\377\377\377\377\0\0\0\1\0\0\0\1\0\1\0\0\1'"$topic"'\0\0\0\0\0\0\0\0\0\1\0\0||\2\1\377\377\377\377'"$topic"'\0\0\0\0\0\0\0\0' >corpus-kafka/transaction
printf '\104\1\0\2g\2m\0\0\0\0\0\0\0\0\1\0\2\5weir\3w*\0\1\0||\105\0\0\2\2g\0\0||\11\2\0\1g\377\377\377\377||\20\0' >corpus-kafka/modern
printf '\23\2\0\0\0\1\0\1a\0\0\0\1\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0||\45\0\0\0\0\1\0\1a\0\0\0\2\377\377\377\377\0\0\0\0\0||\25\0'"$topic"'\0\0\0\0\0\0\0\0\0\0\0\0||\24\1\0\0\0\1\0\4weir\0\0\0\0||\3\1\377\377\377\377' >corpus-kafka/topic
for parser in properties edn zerobus kafka; do
  "tests/fuzz/fuzz_$parser" -max_total_time="$seconds" -timeout=5 -max_len=2000 "corpus-$parser" 2>"$parser.log" &
  fuzzers+=($!)
done
status=0
for fuzzer in "${fuzzers[@]}"; do
  wait "$fuzzer" || status=1
done
tail -n "$((status == 0 ? 2 : 40))" ./*.log
exit "$status"
