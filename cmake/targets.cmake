function(weir_options target)
  # Parsing the standard headers is most of the cost of a small file, so a target is one unit.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WEIR_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Designated initialisers leave fields at their defaults on purpose.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast -Wcast-qual
    -Woverloaded-virtual -Wimplicit-fallthrough -Wno-missing-field-initializers
    $<$<BOOL:${WEIR_STRICT}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # These misfire on inlined standard library code in GCC 12 and 13 (GCC bugs 105329 and 80635).
    target_compile_options(${target} PRIVATE -Wno-restrict -Wno-maybe-uninitialized)
    # By default GCC collects its garbage so often that this takes a tenth of its time.
    target_compile_options(${target} PRIVATE --param=ggc-min-heapsize=1000000)
  else()
    # Clang 19 blames the caller for what libstdc++ 12's stable_sort uses. GCC still reports our own.
    target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  endif()
endfunction()

# A library of the sources in these folders, or else of all below this one but for wire/. Others see only its include/.
function(weir_library name)
  set(folders ${ARGN})
  if(NOT folders)
    set(folders ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
  list(TRANSFORM folders APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folders})
  list(FILTER sources EXCLUDE REGEX "/main.cpp$")
  file(GLOB_RECURSE of_wire wire/*.cpp)
  list(REMOVE_ITEM sources "" ${of_wire})
  add_library(weir_${name} STATIC ${sources})
  add_library(weir::${name} ALIAS weir_${name})
  target_include_directories(weir_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE .)
  set_target_properties(weir_${name} PROPERTIES EXPORT_NAME ${name})
  if(PROJECT_IS_TOP_LEVEL)
    install(TARGETS weir_${name} EXPORT weir INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(DIRECTORY include/ TYPE INCLUDE)
  endif()
  target_link_libraries(weir_${name} PRIVATE fmt::fmt)
  weir_options(weir_${name})
endfunction()

# Splits a target in two: the sources that match, and the others. GCC stops inlining in a large unit. A debug build
# inlines nothing, so there one unit is the cheapest.
function(weir_split_units target pattern)
  if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP others)
    list(FILTER sources INCLUDE REGEX "${pattern}")
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP matched)
  endif()
endfunction()

# For a target on the simulator's hot path, where further inlining is worth the time that it takes. At -O3, GCC 12 sees
# an overflow in {fmt} 9 that is not there. Packing two words that were just stored into one vector load stalls the
# processor.
set(weir_hot_flags $<$<CONFIG:Release>:-O3> $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow>
                   $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
function(weir_hot target)
  target_compile_options(${target} PRIVATE ${weir_hot_flags})
  target_precompile_headers(${target} REUSE_FROM weir_hot_headers)
endfunction()

# For a target that is not on that path. It is optimised only enough not to slow the inline functions that it shares.
set(weir_cold_flags $<$<NOT:$<CONFIG:Debug>>:-O1>)
function(weir_cold target)
  target_compile_options(${target} PRIVATE ${weir_cold_flags})
  target_precompile_headers(${target} REUSE_FROM weir_cold_headers)
endfunction()

# A target that has nothing but the usual headers, precompiled, and any further ones. GCC takes most optimisation flags
# from a unit's precompiled header, whatever its own are, so only targets with the same flags may share one.
function(weir_headers_target name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/core/include)
  target_link_libraries(${name} PRIVATE fmt::fmt Boost::headers)
  target_precompile_headers(${name} PRIVATE <algorithm> <deque> <filesystem> <map> <mutex> <set> <sstream>
                            <fmt/format.h> <fmt/ranges.h> <weir/protocol.hpp> ${ARGN})
  weir_options(${name})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
endfunction()

weir_headers_target(weir_hot_headers)
target_compile_options(weir_hot_headers PRIVATE ${weir_hot_flags})
weir_headers_target(weir_cold_headers <fstream> <boost/algorithm/string.hpp> <nlohmann/json.hpp>)
target_compile_options(weir_cold_headers PRIVATE ${weir_cold_flags})
target_link_libraries(weir_cold_headers PRIVATE nlohmann_json::nlohmann_json)
