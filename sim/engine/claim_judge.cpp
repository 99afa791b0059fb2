#include "claim_judge.hpp"

namespace weir::detail {

ClaimJudge::ClaimJudge(const System& system, const Nodes& nodes)
    : SystemView(system),
      judged_(&system),
      nodes_(&nodes),
      claims_(system),
      owed_(claims_.owed_at_first()),
      exercised_(claims_.size()) {}

ClaimJudge::Finding ClaimJudge::judge() {
  const Truths truths = claims_.truths_in(*this);
  const ClaimSet before = std::exchange(owed_, Claims::owed_after(owed_, truths));
  awaited_ &= owed_;
  const ClaimSet met = Claims::met_by(before, truths);
  met_ |= met;
  for (ClaimSet exercised = claims_.exercised_at_once(truths) | met; std::uint64_t& count : exercised_) {
    count += std::exchange(exercised, exercised >> 1U) & 1U;
  }
  const ClaimSet broken = claims_.broken_by(truths);
  return {broken != 0 ? std::optional(claims_.broken(broken)) : std::nullopt, (before & ~owed_) != 0};
}

void ClaimJudge::add_counts(std::vector<PropertyCount>& counts) const {
  for (std::size_t claim = 0; claim < claims_.size(); ++claim) {
    const std::string_view name = judged_->monitors()[claims_.monitor_of(claim)].name;
    std::ranges::find(counts, name, &PropertyCount::name)->exercised = exercised_[claim];
  }
}

}  // namespace weir::detail
