#include <algorithm>
#include <weir/detail/campaign.hpp>

namespace weir {

bool FailureGroup::has_cause_of(const FailureGroup& other) const {
  return other.faults == faults && other.smallest.violation.property == smallest.violation.property &&
         other.smallest.violation.rule == smallest.violation.rule;
}

void FailureGroup::add(const FailureGroup& other) {
  runs += other.runs;
  if (std::pair(other.smallest.events, other.smallest.seed) < std::pair(smallest.events, smallest.seed)) {
    smallest = other.smallest;
  }
}

void FailureGroup::add_to(std::vector<FailureGroup>& groups) const {
  const auto same = std::ranges::find_if(groups, [&](const FailureGroup& group) { return has_cause_of(group); });
  if (same == groups.end()) {
    groups.push_back(*this);
  } else {
    same->add(*this);
  }
}

}  // namespace weir
