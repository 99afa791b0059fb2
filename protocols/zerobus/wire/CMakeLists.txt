# The messages are generated while configuring, so that the linter finds their header without a build.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS zerobus.proto)
if(${CMAKE_CURRENT_SOURCE_DIR}/zerobus.proto IS_NEWER_THAN ${generated}/zerobus.pb.h)
  file(MAKE_DIRECTORY ${generated})
  execute_process(COMMAND ${Protobuf_PROTOC_EXECUTABLE} --cpp_out=${generated} zerobus.proto
                  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)
endif()
add_library(weir_zerobus_messages OBJECT ${generated}/zerobus.pb.cc)
target_include_directories(weir_zerobus_messages SYSTEM PUBLIC ${generated})
target_link_libraries(weir_zerobus_messages PUBLIC protobuf::libprotobuf-lite)
target_compile_options(weir_zerobus_messages PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
set_target_properties(weir_zerobus_messages PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

weir_library(zerobus_wire)
weir_cold(weir_zerobus_wire)
target_include_directories(weir_zerobus_wire SYSTEM PRIVATE ${WEIR_NGHTTP2_INCLUDE})
target_link_libraries(weir_zerobus_wire PUBLIC weir::zerobus weir::programs
                      PRIVATE Boost::json protobuf::libprotobuf-lite ${WEIR_NGHTTP2} $<BUILD_INTERFACE:weir_zerobus_messages>
                              $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
