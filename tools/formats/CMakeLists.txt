weir_tool(formats weir::sim weir::model)
target_link_libraries(weir_formats PRIVATE tomlplusplus::tomlplusplus $<BUILD_INTERFACE:CLI11::CLI11>)
target_compile_definitions(weir_formats PRIVATE WEIR_VERSION="${PROJECT_VERSION}")

# CLI11 is slow to optimise, and runs once.
set_source_files_properties(flag_parser.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
