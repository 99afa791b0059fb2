// The ways to write a trace. Each takes the selected entries, which must have their words.
#pragma once

#include <ostream>

#include <weir/trace/story.hpp>

namespace weir::tools {

/// A story leaves out the sends that it shows arriving, and shortens long lines.
void print_trace(std::ostream& out, const Trace& trace, const Selection& selection, bool as_story);

/// `ending` is the violation's sentence, or empty.
std::string mermaid_of(const Trace& trace, const Selection& selection, std::string_view ending);
std::string json_lines_of(const Trace& trace, const Selection& selection, std::string_view ending);
std::string chrome_trace_of(const Trace& trace, const Selection& selection, std::string_view ending);

}  // namespace weir::tools
