#pragma once

#include <linux/filter.h>

#include <string>

namespace weir::host {

/// The seccomp filter that stops a program at every system call but those that are known to need no answer from Weir.
const sock_fprog& call_filter();

std::string name_of_call(long number);

}  // namespace weir::host
