weir_library(programs)
weir_cold(weir_programs)
target_link_libraries(weir_programs PUBLIC weir::properties weir_common PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
