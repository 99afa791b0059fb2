#pragma once

#include <weir/detail/campaign.hpp>

namespace weir::detail {

CampaignResult explore(const Experiment& experiment, const CampaignOptions& options);

}  // namespace weir::detail
