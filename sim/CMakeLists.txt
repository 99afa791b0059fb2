weir_library(sim)
target_link_libraries(weir_sim PUBLIC weir::core Threads::Threads PRIVATE OpenSSL::SSL ${WEIR_SECCOMP})

# Tracing knows the registers and the system calls of one processor.
get_target_property(sources weir_sim SOURCES)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(FILTER sources EXCLUDE REGEX "/kernel/unsupported")
else()
  list(FILTER sources EXCLUDE REGEX "/kernel/")
  list(APPEND sources host/kernel/unsupported.cpp)
endif()
set_target_properties(weir_sim PROPERTIES SOURCES "${sources}")

weir_hot(weir_sim)
weir_split_units(weir_sim "/sim/engine/")
