#include "region.hpp"

#include <boost/unordered/unordered_flat_set.hpp>
#include <numeric>

#include "components.hpp"

namespace weir::detail {
namespace {

using Index = Region::Index;
using EdgeKind = Region::EdgeKind;
using Tasks = std::vector<std::uint32_t>;

class Analysis {
 public:
  Analysis(const Region& graph, ClaimSet claim) : graph_(&graph), ruled_out_(graph.size()) {
    for (Index index = 0; index < graph.size(); ++index) {
      ruled_out_[index] = (graph.pending(index) & claim) == 0;
    }
    split();
    find_dead_ends();
    find_fair_loops();
  }

  [[nodiscard]] std::vector<Ordinal> loop_from(Index entry) const;

  Stagnation found;

 private:
  using Members = std::span<const Index>;

  // A state with no way out can reach a component that has none.
  void find_dead_ends() {
    for_each_component([&](Members members) {
      found.has_dead_end =
          found.has_dead_end || std::ranges::none_of(members, [&](Index member) {
            return ruled_out_[member] || std::ranges::any_of(graph_->edges(member), [&](const auto& edge) {
                     return edge.kind != EdgeKind::cut_off && !stays(member, edge);
                   });
          });
    });
  }

  void find_fair_loops() {
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      found.on_fair_loops.clear();
      for_each_component([&](Members members) {
        if (!ruled_out_[members.front()] && is_weakly_fair(members)) {
          has_changed = rule_out_starving(members) || has_changed;
          found.on_fair_loops.insert(found.on_fair_loops.end(), members.begin(), members.end());
        }
      });
      if (has_changed) {
        split();
      }
    }
  }

  void split() {
    std::vector<Arc> arcs;
    for (Index source = 0; source < graph_->size(); ++source) {
      for (const Region::Edge& edge : graph_->edges(source)) {
        if (edge.target != source && !ruled_out_[source]) {
          arcs.emplace_back(source, edge.target);
        }
      }
    }
    components_ = strong_components(graph_->size(), arcs);
    order_.resize(graph_->size());
    std::iota(order_.begin(), order_.end(), Index{0});
    std::ranges::sort(order_, {}, [&](Index index) { return components_[index]; });
  }

  /// A step that a bound cuts off still counts as enabled.
  [[nodiscard]] bool enables(Index index, std::uint32_t task) const {
    return std::ranges::any_of(graph_->edges(index), [&](const Region::Edge& edge) { return edge.step->task == task; });
  }

  template <class Visit>
  void for_each_component(Visit visit) const {
    for (auto first = order_.begin(), end = first; first != order_.end(); first = end) {
      end = std::find_if(first, order_.end(), [&](Index index) { return components_[index] != components_[*first]; });
      visit(Members(first, end));
    }
  }

  // A timeout that is free again and again, and is never put off, does fire. So no fair run keeps coming back to a
  // state in which it is free, unless it is served inside.
  bool rule_out_starving(Members members) {
    boost::unordered_flat_set<std::uint32_t> served;
    for (const Index member : members) {
      for (const Region::Edge& edge : graph_->edges(member)) {
        if (stays(member, edge)) {
          served.insert(edge.step->task);
          served.insert(edge.step->resets.begin(), edge.step->resets.end());
        }
      }
    }
    bool any = false;
    for (const Index member : members) {
      ruled_out_[member] = std::ranges::any_of(graph_->edges(member), [&](const Region::Edge& edge) {
        return edge.step->fairness == Fairness::eventual && !served.contains(edge.step->task);
      });
      any = any || ruled_out_[member];
    }
    return any;
  }

  [[nodiscard]] bool stays(Index source, const Region::Edge& edge) const {
    return edge.kind == EdgeKind::inner && components_[edge.target] == components_[source];
  }

  // A run can stay for ever if each task is either served inside, or disabled somewhere inside.
  [[nodiscard]] bool is_weakly_fair(Members members) const {
    return std::ranges::all_of(graph_->edges(members.front()), [&](const Region::Edge& owed) {
      return owed.step->task == 0 || std::ranges::any_of(members, [&](Index member) {
               return !enables(member, owed.step->task) ||
                      std::ranges::any_of(graph_->edges(member), [&](const auto& edge) {
                        return edge.step->serves(owed.step->task) && stays(member, edge);
                      });
             });
    });
  }

  /// The fewest steps inside the component that end with one for which `arrives` holds.
  template <class Arrives>
  std::vector<Region::Edge> route(Index from, Arrives arrives) const {
    boost::unordered_flat_map<Index, std::pair<Index, Region::Edge>> came_by;
    for (std::deque<Index> open{from}; !open.empty(); open.pop_front()) {
      for (const Region::Edge& edge : graph_->edges(open.front())) {
        if (stays(open.front(), edge) && arrives(edge)) {
          std::vector<Region::Edge> steps{edge};
          for (Index at = open.front(); at != from; at = came_by.at(at).first) {
            steps.push_back(came_by.at(at).second);
          }
          std::ranges::reverse(steps);
          return steps;
        }
        if (stays(open.front(), edge) && edge.target != from &&
            came_by.try_emplace(edge.target, open.front(), edge).second) {
          open.push_back(edge.target);
        }
      }
    }
    throw std::logic_error("a fair component has no fair loop");
  }

  const Region* graph_;
  std::vector<bool> ruled_out_;
  std::vector<Index> components_;
  std::vector<Index> order_;  ///< By component.
};

std::vector<Ordinal> Analysis::loop_from(Index entry) const {
  std::vector<Ordinal> loop;
  Tasks owed;
  for (const Region::Edge& edge : graph_->edges(entry)) {
    owed.insert(owed.end(), edge.step->task != 0 ? 1 : 0, edge.step->task);
  }
  Tasks served;
  Tasks insistent;  // Being disabled for a while does not settle these.
  Index at = entry;
  const auto arrive = [&](Index state) {
    at = state;
    for (const Region::Edge& edge : graph_->edges(state)) {
      if (edge.step->fairness == Fairness::eventual && std::ranges::count(served, edge.step->task) == 0) {
        owed.push_back(edge.step->task);
        insistent.push_back(edge.step->task);
      }
    }
  };
  const auto settles = [&](const Region::Edge& edge, std::uint32_t task) {
    return edge.step->serves(task) || (!enables(edge.target, task) && std::ranges::count(insistent, task) == 0);
  };
  for (arrive(entry); !owed.empty() || at != entry;) {
    const auto arrives = [&](const Region::Edge& edge) {
      return owed.empty() ? edge.target == entry : settles(edge, owed.front());
    };
    for (const Region::Edge& edge : route(at, arrives)) {
      loop.push_back(edge.ordinal);
      served.push_back(edge.step->task);
      served.insert(served.end(), edge.step->resets.begin(), edge.step->resets.end());
      std::erase_if(owed, [&](std::uint32_t task) { return settles(edge, task); });
      arrive(edge.target);
    }
  }
  return loop;
}

}  // namespace

Stagnation stagnation_in(const Region& region, ClaimSet claim) { return Analysis(region, claim).found; }

std::vector<Ordinal> fair_loop(const Region& region, ClaimSet claim, Region::Index entry) {
  return Analysis(region, claim).loop_from(entry);
}

}  // namespace weir::detail
