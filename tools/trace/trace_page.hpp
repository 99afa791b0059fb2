#pragma once

#include <weir/trace/story.hpp>
#include "positions.hpp"

namespace weir::tools {

constexpr std::uint32_t page_entries = 300'000;
/// A served run is not shrunk, and nearly always gets a page.
constexpr std::uint32_t served_page_entries = 20'000;

struct PageHeading {
  std::string title;
  std::string verdict;  ///< pass, fail or inconclusive.
  std::string sentence;
  std::vector<std::string> remarks;
  std::optional<Records> record;
};

/// One page that needs nothing else. It has the entries that have words.
std::string page_of(const Trace& trace, const Selection& story, const Positions& positions, const PageHeading& heading);

}  // namespace weir::tools
