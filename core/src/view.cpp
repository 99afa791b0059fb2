#include <fmt/format.h>

#include <weir/errors.hpp>
#include <weir/system.hpp>

namespace weir {

namespace {

[[noreturn, gnu::cold]] void throw_no_actor(const System& system, ActorId id) {
  throw ModelError(fmt::format("a predicate asked about {}, which is no actor", id.text(system.names())));
}

[[noreturn, gnu::cold]] void throw_none_of(const detail::Type& type) {
  throw ModelError(fmt::format("a predicate asked for the actors of type {}, and there is none", type.name));
}

}  // namespace

void SystemView::require_known(ActorId id) const {
  if (id.index >= system_->actors().size()) {
    throw_no_actor(*system_, id);
  }
}

bool SystemView::is_up(ActorId id) const {
  require_known(id);
  return static_cast<bool>(live_state(id));
}

const Value& SystemView::state_of(ActorId id) const {
  require_known(id);
  const Value& live = live_state(id);
  return live ? live : system_->actor(id).initial;
}

const Value* SystemView::cell_of(ActorId id) const {
  require_known(id);
  const detail::Disk* const disk = disk_of(system_->node_of(id));
  return disk != nullptr ? disk->load(id) : nullptr;
}

std::vector<ActorId> SystemView::ids_of(const detail::Type& type) const {
  std::vector<ActorId> ids;
  ids.reserve(system_->actors().size());
  std::ranges::copy_if(system_->ids(), std::back_inserter(ids),
                       [&](ActorId id) { return system_->actor(id).initial.view().type == &type; });
  if (ids.empty()) {
    throw_none_of(type);
  }
  return ids;
}

SystemView::States SystemView::states_of(const detail::Type& type) const {
  States states;
  states.reserve(system_->actors().size());
  for (const ActorId id : system_->ids()) {
    if (system_->actor(id).initial.view().type == &type) {
      states.push_back(state_of(id).data());
    }
  }
  if (states.empty()) {
    throw_none_of(type);
  }
  return states;
}

}  // namespace weir
