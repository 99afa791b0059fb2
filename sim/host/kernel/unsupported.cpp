// Stands in for this folder on other processors.
#include <weir/errors.hpp>
#include <weir/host/kernel.hpp>

namespace weir::host {

void require_tracing() {
  throw InputError("programs can be traced only on x86-64; `weir serve` tests them without that");
}

Isolation isolate() { return {}; }

std::unique_ptr<TracedProcess> TracedProcess::start(Plan /*plan*/) { return {}; }

}  // namespace weir::host
