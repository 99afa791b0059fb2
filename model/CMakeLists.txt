weir_library(model)
target_link_libraries(weir_model PUBLIC weir::core Threads::Threads PRIVATE $<BUILD_INTERFACE:weir_xxhash>)
weir_split_units(weir_model "/search/(explorer|enabled_steps|search|visited|worker).cpp$")
