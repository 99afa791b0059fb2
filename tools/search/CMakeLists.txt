weir_tool(search weir::config)
