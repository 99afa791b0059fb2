#pragma once

#include <filesystem>
#include <string>

namespace weir::tools {

constexpr std::uintmax_t max_file_bytes = 256'000'000;

/// The whole of what `TextInput` gives. Throws InputError.
std::string read_text(const std::filesystem::path& path, std::uintmax_t most_bytes = max_file_bytes);

/// Writes the whole file or none of it, making its folder first. Throws InputError.
void write_text(const std::filesystem::path& path, std::string_view text);

}  // namespace weir::tools
