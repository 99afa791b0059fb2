find_package(benchmark CONFIG REQUIRED)
find_library(WEIR_NS3_CORE ns3-core REQUIRED)

add_executable(weir_bench ns3_phold.cpp simulator.cpp)
target_link_libraries(weir_bench PRIVATE weir::protocols weir::sim benchmark::benchmark_main ${WEIR_NS3_CORE})
weir_options(weir_bench)
set_target_properties(weir_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

foreach(name bugs rare_bugs)
  add_executable(weir_bench_${name} ${name}.cpp)
  target_link_libraries(weir_bench_${name} PRIVATE weir::protocols weir::sim fmt::fmt)
  weir_options(weir_bench_${name})
  set_target_properties(weir_bench_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
