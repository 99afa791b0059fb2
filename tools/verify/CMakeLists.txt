weir_tool(verify weir::properties weir::formats)

# A history has millions of lines, and its reader is a fifth slower at -O1.
target_compile_options(weir_verify PRIVATE $<$<CONFIG:Release>:-O2>)
