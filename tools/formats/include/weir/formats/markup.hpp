// Users' text stays text in a page, in XML and in CSV.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace weir::tools {

/// For HTML or XML, within an element or an attribute.
std::string escaped(std::string_view text);
/// A link from one file to another, which survives their folder being moved.
std::string link_between(const std::filesystem::path& page, const std::filesystem::path& target);
/// Quoted as needed, and with nothing that a spreadsheet would take for a formula.
std::string csv_field(std::string_view text);

/// A page with no script, that needs nothing else. `body` is HTML.
std::string static_page(std::string_view title, std::string_view body);
/// Cells are HTML. Columns whose heading starts with `>` align to the right.
std::string html_table(const std::vector<std::string>& headings, const std::vector<std::vector<std::string>>& rows);

}  // namespace weir::tools
