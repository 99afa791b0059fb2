weir_library(model)
target_link_libraries(weir_model PUBLIC weir::core Threads::Threads PRIVATE ${CMAKE_DL_LIBS} $<BUILD_INTERFACE:weir_xxhash>)
weir_split_units(weir_model "/(explorer|enabled_steps|key_set|state_keys|worker).cpp$")
