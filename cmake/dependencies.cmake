find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json)
find_package(fmt 9 CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json 3.9 CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(Protobuf REQUIRED)
find_library(WEIR_SECCOMP seccomp REQUIRED)
find_library(WEIR_NGHTTP2 nghttp2 REQUIRED)
find_path(WEIR_NGHTTP2_INCLUDE nghttp2/nghttp2.h REQUIRED)

# For Kafka's wire: its checksum, its four compressions, and the patterns that groups subscribe to.
foreach(library isal z snappy lz4 zstd re2)
  find_library(WEIR_LIBRARY_${library} ${library} REQUIRED)
  list(APPEND WEIR_KAFKA_LIBRARIES ${WEIR_LIBRARY_${library}})
endforeach()

# Debian gives xxHash no CMake package, and it is fastest inlined.
find_path(WEIR_XXHASH_INCLUDE xxhash.h REQUIRED)
add_library(weir_xxhash INTERFACE)
target_include_directories(weir_xxhash SYSTEM INTERFACE ${WEIR_XXHASH_INCLUDE})
target_compile_definitions(weir_xxhash INTERFACE XXH_INLINE_ALL)
