find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json 3.9 CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)

# Debian gives xxHash no CMake package, and it is fastest inlined.
find_path(WEIR_XXHASH_INCLUDE xxhash.h REQUIRED)
add_library(weir_xxhash INTERFACE)
target_include_directories(weir_xxhash SYSTEM INTERFACE ${WEIR_XXHASH_INCLUDE})
target_compile_definitions(weir_xxhash INTERFACE XXH_INLINE_ALL)
