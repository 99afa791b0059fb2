// What starting a program takes, whether it then runs free or traced.
#pragma once

#include <weir/host/process.hpp>

namespace weir::host {

struct Ends {
  Descriptor read;
  Descriptor written;
};
Ends new_pipe();
Ends new_terminal();
Descriptor without_blocking(Descriptor descriptor);

/// In a forked process: these become descriptors 0 to 3, and all others are closed. The last closes on `exec`.
void keep_only(std::array<int, 4> descriptors);
/// If it cannot, it writes `errno` to the pipe.
[[noreturn]] void become_program(const Command& command, int error_pipe, void (*just_before)() = [] {});
[[noreturn]] void refuse_to_start(const Command& command, int error);

}  // namespace weir::host
