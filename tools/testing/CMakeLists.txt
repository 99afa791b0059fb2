weir_tool(testing weir::trace)
