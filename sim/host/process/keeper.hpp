#pragma once

#include <weir/host/process.hpp>

namespace weir::host {

struct KeeperDescriptors {
  std::array<int, 3> standard;  ///< The program's input, output and error.
  /// A byte from Weir is a signal for the program, and the end of them is Weir's own end. To Weir go two numbers: the
  /// error of starting the program or 0, and at last its status as `wait` gives it.
  int to_weir;
};

/// For a process that has just been forked. It starts the program and adopts its orphans, so that it can end them all
/// when the program ends, or when Weir does, even of SIGKILL.
[[noreturn]] void become_keeper(const Command& command, const KeeperDescriptors& descriptors);

}  // namespace weir::host
