#pragma once

#include <iosfwd>
#include <weir/protocol.hpp>

namespace weir {

/// All of Weir's commands, for these protocols. Returns the exit status: 0 holds, 1 violated, 2 bad
/// input, 3 inconclusive, 4 a fault in Weir or in a model, or nondeterminism.
int run_command_line(int argc, const char* const* argv, const Protocols& protocols);

/// The same on streams of the caller's, with no progress line. `words` begins with the program's name.
int run_command_line(const std::vector<std::string>& words, const Protocols& protocols, std::ostream& out,
                     std::ostream& err);

}  // namespace weir
