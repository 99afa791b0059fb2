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

template <class List, class Project>
List for_actors_of(const System& system, const detail::Type& type, Project project) {
  List list;
  list.reserve(system.actors().size());
  for (const ActorId id : system.ids()) {
    if (system.actor(id).initial.view().type == &type) {
      list.push_back(project(id));
    }
  }
  if (list.empty()) {
    throw_none_of(type);
  }
  return list;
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
  return for_actors_of<std::vector<ActorId>>(*system_, type, std::identity{});
}

SystemView::States SystemView::states_of(const detail::Type& type) const {
  return for_actors_of<States>(*system_, type, [&](ActorId id) { return state_of(id).data(); });
}

}  // namespace weir
