weir_library(kafka_wire)
weir_cold(weir_kafka_wire)
target_link_libraries(weir_kafka_wire PUBLIC weir::kafka weir::programs PRIVATE ${WEIR_KAFKA_LIBRARIES})
