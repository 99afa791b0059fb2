weir_tool(serve weir::trace)
target_link_libraries(weir_serve PRIVATE Boost::json $<BUILD_INTERFACE:weir_xxhash>)
