// Text for a terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weir::tools {

/// Rows of cells in aligned columns. Columns whose heading starts with `>` align to the right.
std::string table_text(const std::vector<std::string_view>& headings,
                       const std::vector<std::vector<std::string>>& rows);

/// Breaks a paragraph into lines, the later ones indented by two spaces.
std::string wrapped(std::string_view text);

/// The word as a shell reads it back unchanged.
std::string shell_word(std::string_view word);

}  // namespace weir::tools
