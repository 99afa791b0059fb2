#!/usr/bin/env bash
# Usage: run.sh FOLDER SECONDS. Fuzzes the parsers with libFuzzer, under the address and undefined-behaviour sanitizers.
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd) folder=$1 seconds=$2
CXX=clang++-19 cmake -S "$source" -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug -DWEIR_TESTS=OFF -DWEIR_FUZZ=ON \
  -DCMAKE_CXX_FLAGS_DEBUG="-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all" >/dev/null
cmake --build "$folder" --target fuzz_{properties,edn,zerobus} --parallel 2

cd "$folder" && mkdir -p corpus-{properties,edn,zerobus}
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
for parser in properties edn zerobus; do
  "tests/fuzz/fuzz_$parser" -max_total_time="$seconds" -timeout=5 -max_len=2000 "corpus-$parser" 2>"$parser.log" &
  fuzzers+=($!)
done
status=0
for fuzzer in "${fuzzers[@]}"; do
  wait "$fuzzer" || status=1
done
tail -n "$((status == 0 ? 2 : 40))" ./*.log
exit "$status"
