weir_tool(verify weir::properties weir::formats)
