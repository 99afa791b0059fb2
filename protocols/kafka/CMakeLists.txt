weir_protocol(kafka)
add_subdirectory(wire)
