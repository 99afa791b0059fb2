weir_library(zerobus)
target_link_libraries(weir_zerobus PUBLIC weir::properties weir_common)
weir_hot(weir_zerobus)

