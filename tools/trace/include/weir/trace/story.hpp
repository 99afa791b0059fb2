#pragma once

#include <weir/trace/trace.hpp>

namespace weir::tools {

/// By entry: whether it is shown.
using Selection = std::vector<bool>;

/// How the run ended, which decides what its story leads up to.
enum class Ending : std::uint8_t { at_a_step, stuck, well };

/// The entries that the end depends on, by happens-before, less those that only went round in a circle.
/// Faults and the facts about the trace's subject are always in it.
Selection story_of(const Trace& trace, Ending ending);

/// A served run cannot be shrunk, and all of it passes through one gateway. So its story is that of the subject: the
/// steps that name it, with the faults, the calls and the programs' lines around them.
Selection served_story_of(const Trace& trace, Ending ending);

/// The steps that have a selected entry, and the faults between them.
std::uint64_t steps_in(const Trace& trace, const Selection& selection);

}  // namespace weir::tools
