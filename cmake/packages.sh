# Debian's and Ubuntu's packages for each job, as apt writes dependencies. Sourced by ./dev.

for_building="g++ (>= 4:12), cmake, ninja-build, libboost-dev (>= 1.81) | libboost1.81-dev, libfmt-dev (>= 9), \
libcli11-dev, libtomlplusplus-dev, nlohmann-json3-dev, libxxhash-dev, libyaml-cpp-dev, libssl-dev (>= 3), \
libnghttp2-dev, libprotobuf-dev, protobuf-compiler, libboost-json-dev (>= 1.81) | libboost-json1.81-dev, \
libisal-dev, zlib1g-dev, libsnappy-dev, liblz4-dev, libzstd-dev, libre2-dev, libseccomp-dev"
for_testing="libcatch2-dev | catch2, librapidcheck-dev, python3-venv, kcat, python3-confluent-kafka"
for_outside_tests="gdb, chromium, librdkafka-dev, openmpi-bin"
for_real_kafka="default-jdk-headless (>= 2:1.17), maven, python3-venv"
for_clang="clang-19, libclang-rt-19-dev, git"
for_benchmarks="libbenchmark-dev, libns3-dev"
for_linting="clang-format-19, python3-venv, librdkafka-dev, $for_benchmarks, $for_clang"
for_libcxx="libc++-19-dev, libc++abi-19-dev"
for_spin="spin, time"

# Without apt this does nothing, and CMake names what is missing.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local plan sudo=sudo
  plan=$(apt-get satisfy --simulate --no-install-recommends "$@" 2>&1) && [[ $plan != *$'\nInst '* ]] && return
  ((EUID != 0)) || sudo=
  echo "Installing what is missing of: $*" >&2
  $sudo apt-get update -qq >&2
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get satisfy -y -qq --no-install-recommends "$@" >&2
}
