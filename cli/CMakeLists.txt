weir_library(cli)
weir_cold(weir_cli)
target_link_libraries(weir_cli PUBLIC weir::audit weir::sweep weir::serve)

# What users link. The targets behind it may change.
add_library(weir_weir INTERFACE)
add_library(weir::weir ALIAS weir_weir)
target_link_libraries(weir_weir INTERFACE weir::cli weir::testing)
set_target_properties(weir_weir PROPERTIES EXPORT_NAME weir)

# Only main knows any protocol by name.
add_executable(weir main.cpp)
target_link_libraries(weir PRIVATE weir::cli weir::protocols weir::zerobus_wire weir::kafka_wire)
weir_options(weir)
set_target_properties(weir PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
