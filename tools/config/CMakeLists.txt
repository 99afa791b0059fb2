weir_tool(config weir::properties weir::formats)
target_link_libraries(weir_config PRIVATE ${YAML_CPP_LIBRARIES})
