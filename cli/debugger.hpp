#pragma once

#include <string>
#include <vector>

namespace weir::cli {

bool has_debugger();

/// On a terminal, becomes gdb running this command. Elsewhere throws InputError with the command to type.
[[noreturn]] void start_debugger(const std::vector<std::string>& command_words, bool is_terminal);

/// Replaces this process by gdb, attached to that one. Throws InputError.
[[noreturn]] void attach_debugger(int process);

}  // namespace weir::cli
