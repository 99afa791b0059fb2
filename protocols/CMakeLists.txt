add_library(weir_common INTERFACE)
target_include_directories(weir_common INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/common/include>)
if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS weir_common EXPORT weir)
  install(DIRECTORY common/include/ TYPE INCLUDE)
endif()

# The actors are one unit with the code that places them, which compiles each type's hashing. The tables of settings,
# bugs and promises need none of that, and are another.
function(weir_protocol name)
  weir_library(${name})
  target_link_libraries(weir_${name} PUBLIC weir::properties weir_common)
  weir_hot(weir_${name})
  weir_split_units(weir_${name} "/(bugs|open_bugs|promises|reconcile|settings).cpp$")
endfunction()

add_subdirectory(programs)
add_subdirectory(textbook)
add_subdirectory(zerobus)
add_subdirectory(kafka)
add_subdirectory(pulsar)
add_subdirectory(differential)

weir_library(protocols src)
target_link_libraries(weir_protocols PUBLIC weir::textbook weir::zerobus weir::kafka weir::pulsar weir::differential)
