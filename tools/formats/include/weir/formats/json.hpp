#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

namespace weir::tools {

using Json = nlohmann::ordered_json;

/// Throws InputError.
Json read_json(const std::filesystem::path& path);

// In both, bytes that are not UTF-8 are replaced.
std::string compact(const Json& json);
std::string indented(const Json& json);

}  // namespace weir::tools
