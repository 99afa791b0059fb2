weir_tool(audit weir::trace)
