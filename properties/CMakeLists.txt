weir_library(properties)
target_link_libraries(weir_properties PUBLIC weir::core)
weir_hot(weir_properties)
