#pragma once

#include <fmt/format.h>

#include <weir/programs/monitors.hpp>

namespace weir::programs {

inline std::string place_text(Store store, LogId log, Position position) {
  return store == Store::table ? fmt::format("position {}", position.value)
                               : fmt::format("offset {} of partition {}", position.value, log.value);
}

}  // namespace weir::programs
