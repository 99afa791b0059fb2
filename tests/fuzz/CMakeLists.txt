function(weir_fuzzer parser tool)
  add_executable(fuzz_${parser} ${parser}.cpp)
  target_include_directories(fuzz_${parser} PRIVATE ${PROJECT_SOURCE_DIR}/tools/${tool})
  target_link_libraries(fuzz_${parser} PRIVATE weir::${tool} -fsanitize=fuzzer)
  weir_options(fuzz_${parser})
endfunction()

weir_fuzzer(properties config)
weir_fuzzer(edn verify)
