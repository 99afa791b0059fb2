// The runs that one exploration leaves for the next.
#pragma once

#include <weir/search/options.hpp>

namespace weir::tools {

constexpr int corpus_version = 1;

/// Each scenario has its own in the folder.
std::filesystem::path corpus_file(const std::filesystem::path& folder, const Experiment& experiment);
/// Empty if there is no such file. Throws InputError.
std::vector<Lineage> read_corpus(const std::filesystem::path& file);
/// Throws InputError.
void write_corpus(const std::filesystem::path& file, std::span<const Lineage> runs);

}  // namespace weir::tools
