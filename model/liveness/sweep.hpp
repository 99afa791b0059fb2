#pragma once

#include "recurrence.hpp"
#include "region.hpp"
#include "search/claim_cache.hpp"
#include "search/enabled_steps.hpp"
#include "search/limits.hpp"
#include "search/search_mode.hpp"
#include "search/stages.hpp"
#include "store/frontier.hpp"
#include "store/visited.hpp"

namespace weir::detail {

struct SweepFindings {
  std::optional<Discovery> loop;  ///< A state from which a fair loop is nearest.
  ClaimSet undecided = 0;         ///< Those that some state cannot come to within the bounds.

  void add(const SweepFindings& other) {
    Discovery::keep(loop, other.loop);
    undecided |= other.undecided;
  }
};

struct Lasso {
  std::vector<Ordinal> way_in;
  std::vector<Ordinal> loop;
};

/// Judges liveness with no graph of the whole search. From each healed state it follows only the steps that can be
/// undone, which gives a small region, and looks for fair loops there. It renames nothing, so fairness is exact under
/// symmetry too. One for each thread.
class Sweep {
 public:
  Sweep(Memo& memo, const Recurrence& recurrence, const SearchMode& mode, Limits& limits);

  /// Legs should come in the order of their levels.
  void scan(const Frontier::Leg& leg, const Translation* translation);
  SweepFindings finish();

  /// For a healed state that is the mirror image of one that was found, and for nothing else.
  Lasso lasso_from(const Id* state);

 private:
  using Index = Region::Index;
  /// How a vertex was first reached: from a state of the search, and lastly by a step from another vertex.
  struct Way {
    Discovery from_root;
    Index parent = 0;
    Ordinal step = 0;
  };

  [[nodiscard]] bool can_be_undone(const Leaf& step, const Id* state);
  Recurrence::Component component_of(Cell cell, Id id);
  [[nodiscard]] bool is_beyond_constraints(const Leaf& step, const Id* state);
  /// Whether the state is plainly on no fair loop and in no dead end.
  bool is_transient(const Id* state);
  void add_root(const Id* state, Discovery way);
  Index add_vertex(const Id* state, const Way& way);
  /// Expands the vertices that have no edges yet. False if it had to stop.
  bool close(bool heeds_limits);
  Region::Edge edge_of(Index source, const EnabledSteps::Item& item, Ordinal ordinal);
  void judge_region();
  Key key_of(const Id* state);
  void visit(const Id* state) { enabled_.update(state, move_to(visited_last_, state)); }

  Memo* memo_;
  const Layout* layout_;
  const Recurrence* recurrence_;
  Limits* limits_;
  Stages stages_;
  ClaimSet claims_;
  bool heals_late_;
  bool has_guards_;
  Id healed_budget_;
  Shapes shapes_;
  ValueNotes<Recurrence::Component> components_;
  std::optional<ClaimCache> predicates_;
  SearchCounts ignored_;
  EnabledSteps enabled_;
  State visited_last_;
  State next_;

  std::unique_ptr<TupleTable> states_;  ///< Of the region, by index.
  std::vector<Way> ways_;
  Region region_;
  // States of earlier regions, so that a large one is not gone through again from each of its states.
  Visited::Keys cleared_;
  Visited::Keys looping_;
  StateKeys keys_;
  State keyed_last_;
  State keyed_next_;
  Key last_key_ = 0;
  SweepFindings found_;
};

}  // namespace weir::detail
