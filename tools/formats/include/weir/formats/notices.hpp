#pragma once

#include <functional>
#include <string_view>

namespace weir::tools {

/// What a tool has to say before its result is ready. By default nobody hears it.
struct Notices {
  using Listener = std::function<void(std::string_view)>;

  Listener warn = [](std::string_view /*sentence*/) {};
  /// Replaces the last such line. An empty one clears it.
  Listener progress = [](std::string_view /*line*/) {};
};

}  // namespace weir::tools
