#!/usr/bin/env bash
# Builds the examples of release 0.1.0, unchanged, as an outside project that fetches this tree from a git URL. The
# build is under ThreadSanitizer, so its searches are the test for data races too.
set -euo pipefail
release=8b9705a source=$(cd "$(dirname "$0")/.." && pwd) folder=$1
rm -rf "$folder" && mkdir -p "$folder/repository" && cd "$folder"
git -C "$source" archive "$release" docs/examples | tar -x

# A repository of the tree as it is, since the checkout may have changes, or no branch.
cp -r "$source"/{CMakeLists.txt,cmake,core,sim,model,properties,protocols,tools,cli} repository
git -C repository init -q -b main
git -C repository add .
git -C repository -c user.name=test -c user.email= commit -q -m "The tree under test"

CXX=clang++-19 cmake -S docs/examples -B build -G Ninja --log-level=WARNING -DWEIR_URL="file://$PWD/repository" \
  -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-fsanitize=thread >/dev/null
# Linking the others would build every shipped protocol once more, and installed.sh links them already.
cmake --build build --parallel "$(nproc)" --target batching ingest client_adapter \
  CMakeFiles/{acks.dir/acks,client.dir/client_main,client_test.dir/client_test}.cpp.o

export TSAN_OPTIONS=halt_on_error=1
build/batching run batching --seeds 100 --jobs 3
# A level of under 2,000 states gets one thread, so this search has to be wide.
build/batching check batching --set records=16 --set batch_size=16 --faults crash,restart --limit crash=10 \
  --limit restart=10 --jobs 3
# More jobs than seeds, so that several cells run at once.
build/batching sweep batching --vary batch_size=1,2,3 --seeds 2 --jobs 6
