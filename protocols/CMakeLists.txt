# Two units: the actors, and their assembly, which is mostly printing and hashing.
function(weir_protocol name)
  weir_library(${name})
  target_link_libraries(weir_${name} PUBLIC weir::properties)
  target_include_directories(weir_${name} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  weir_hot(weir_${name})
  weir_split_units(weir_${name} "/(bugs|deployment|open_bugs|promises|protocol|reconcile|settings).cpp$")
endfunction()

add_subdirectory(textbook)
add_subdirectory(zerobus)
add_subdirectory(kafka)
add_subdirectory(pulsar)
add_subdirectory(differential)

weir_library(protocols src)
target_link_libraries(weir_protocols PUBLIC weir::textbook weir::zerobus weir::kafka weir::pulsar weir::differential)
