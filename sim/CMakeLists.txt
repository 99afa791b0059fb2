weir_library(sim)
target_link_libraries(weir_sim PUBLIC weir::core Threads::Threads PRIVATE OpenSSL::SSL)
weir_hot(weir_sim)
weir_split_units(weir_sim "/sim/engine/")
