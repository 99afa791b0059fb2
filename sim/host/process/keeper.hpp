#pragma once

#include <weir/host/process.hpp>

namespace weir::host {

/// For a process that has just been forked. It starts the program and adopts its orphans, so that it can end them all
/// when the program ends, or when Weir does, even of SIGKILL.
/// The descriptors are the program's three, and then the keeper's socket to Weir.
[[noreturn]] void become_keeper(const Command& command, const std::array<int, 4>& descriptors);

}  // namespace weir::host
