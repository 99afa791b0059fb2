// Which of the newest release's bugs a choice of settings exposes. Each gives the reason for withholding a promise.
#pragma once

#include <weir/common/assembly.hpp>
#include <weir/kafka/detail/options.hpp>

namespace weir::kafka {

/// Despite idempotence, a record is stored twice or out of order.
common::Reason defeats_idempotence(const Options& option);
Reason acknowledges_unstored(const Options& option);
common::Reason can_halt(const Options& option);

std::vector<OpenBug> open_bugs();
/// With those of the catalogue's switches.
Assignments fixes();

}  // namespace weir::kafka
