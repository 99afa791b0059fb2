#pragma once

#include <weir/search/options.hpp>
#include <weir/trace/trace_filter.hpp>

namespace weir::tools {

struct ReplayRequest : SearchRequest {
  FilterOptions filter;
  bool whole_trace = false;
  std::optional<std::filesystem::path> html;
  std::optional<std::filesystem::path> mermaid;
  std::optional<std::filesystem::path> json_lines;
  std::optional<std::filesystem::path> history;
  std::optional<std::filesystem::path> perfetto;
  std::optional<std::pair<std::uint32_t, std::uint32_t>> break_at;  ///< A step, and a call within it.
  bool is_debugged = false;
  std::string doubt_of_recording;  ///< Why the run of its programs was no pass, if it has just been made.

  [[nodiscard]] bool asks_to_see_a_run() const {
    return html || mermaid || json_lines || history || perfetto || break_at || whole_trace || seed || filter.is_given();
  }
};

}  // namespace weir::tools
