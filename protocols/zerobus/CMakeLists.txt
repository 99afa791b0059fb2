weir_protocol(zerobus)
add_subdirectory(wire)
