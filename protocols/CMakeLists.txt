# Two units: the actors, and their assembly, which is mostly printing and hashing.
function(weir_protocol name)
  weir_library(${name})
  target_link_libraries(weir_${name} PUBLIC weir::properties)
  target_include_directories(weir_${name} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  weir_hot(weir_${name})
  weir_several_units(weir_${name})
  get_target_property(sources weir_${name} SOURCES)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP actors)
  set_source_files_properties(src/bugs.cpp src/deployment.cpp src/open_bugs.cpp src/promises.cpp src/protocol.cpp src/reconcile.cpp src/settings.cpp
                              PROPERTIES UNITY_GROUP assembly)
  weir_cold_folder(weir_${name} config)
endfunction()

add_subdirectory(textbook)
add_subdirectory(zerobus)
add_subdirectory(kafka)
add_subdirectory(pulsar)
add_subdirectory(differential)

weir_library(protocols)
target_link_libraries(weir_protocols PUBLIC weir::textbook weir::zerobus weir::kafka weir::pulsar weir::differential)
