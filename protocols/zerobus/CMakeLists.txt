weir_protocol(zerobus)
