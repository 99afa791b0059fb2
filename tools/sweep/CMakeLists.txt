weir_tool(sweep weir::trace)
