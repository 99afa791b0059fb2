find_package(benchmark CONFIG REQUIRED)
find_library(WEIR_NS3_CORE ns3-core REQUIRED)

add_executable(weir_bench ns3_phold.cpp simulator.cpp)
target_link_libraries(weir_bench PRIVATE weir::protocols weir::sim benchmark::benchmark_main ${WEIR_NS3_CORE})
weir_options(weir_bench)
set_target_properties(weir_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(weir_bench_bugs bugs.cpp)
target_link_libraries(weir_bench_bugs PRIVATE weir::protocols weir::sim fmt::fmt)
weir_options(weir_bench_bugs)
set_target_properties(weir_bench_bugs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
