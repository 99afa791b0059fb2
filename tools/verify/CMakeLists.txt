# A history has millions of lines, and its reader is a fifth slower with the flags of the other tools.
weir_library(verify)
target_link_libraries(weir_verify PUBLIC weir::properties weir::formats $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
