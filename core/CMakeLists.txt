weir_library(core)
target_link_libraries(weir_core PUBLIC Boost::headers)
weir_hot(weir_core)
