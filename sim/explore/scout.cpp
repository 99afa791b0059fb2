#include <weir/detail/scout.hpp>

namespace weir::detail {
namespace {

/// To come back to a later step would cost more than many whole runs.
constexpr std::uint32_t most_events_scouted = 50'000;

}  // namespace

Scout::Scout(const System& system, const Lineage& lineage)
    : system_(&system),
      random_(lineage.last_seed(), hash_text("scout")),
      from_(lineage.turns.empty() ? Duration{} : lineage.turns.back().at) {}

void Scout::on(const TraceEvent& event) {
  using Kind = TraceEvent::Kind;
  if (events_ > most_events_scouted) {
    return;
  }
  switch (event.kind) {
    case Kind::handled:
    case Kind::called:
      ++events_;
      effects_.clear();
      behaviour_ = fold(system_->actor(event.actor).initial.view().type->identity, event.value.type->identity);
      break;
    case Kind::sent:
    case Kind::call:
    case Kind::armed:
    case Kind::stored:
    case Kind::fact:
      add_effect(event.value.type->identity);
      break;
    case Kind::probe:
      add_effect(hash_text(event.text));
      break;
    case Kind::returned:
      end_step(event.actor, event.time.value_or(Duration{}));
      break;
    default:
      break;
  }
}

void Scout::add_effect(std::uint64_t effect) {
  if (std::ranges::find(effects_, effect) == effects_.end()) {
    effects_.push_back(effect);
    behaviour_ += effect;
  }
}

// Any of its steps is as likely to be kept, since the first is mostly part of starting up.
void Scout::end_step(ActorId actor, Duration now) {
  if (now < from_) {
    return;
  }
  Seen& seen = seen_[behaviour_];
  if (seen.times++ == 0) {
    seen.index = static_cast<std::uint32_t>(sightings_.size());
    sightings_.emplace_back();
  }
  if (random_.one_in(seen.times)) {
    sightings_[seen.index] = {behaviour_, now, events_, actor};
  }
}

}  // namespace weir::detail
