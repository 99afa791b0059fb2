#pragma once

#include <atomic>
#include <weir/detail/activity.hpp>
#include <weir/detail/cells.hpp>
#include <weir/detail/claims.hpp>
#include <weir/detail/routes.hpp>
#include <weir/detail/steps.hpp>

namespace weir::detail {

enum class CutOff : std::uint8_t { none, queue, connections, by_protocol, by_constraint };

/// What a step brought to light. None of it is part of a state.
struct Observations {
  std::optional<Violation> violation;
  CutOff cut_off = CutOff::none;
  std::vector<std::uint32_t> exercised;  ///< Indices of monitors, each once.
  std::vector<const Probe*> probes;

  [[nodiscard]] bool empty() const {
    return !violation && cut_off == CutOff::none && exercised.empty() && probes.empty();
  }
};

struct LayoutOptions {
  bool with_stateful_observers = false;
  /// On the guess that a log is read only by a process that starts again.
  bool forgets_synced_entries = false;
};

/// The cells that a system needs under given budgets, and how posted changes apply to them.
class Layout {
 public:
  Layout(const System& system, const FaultRules& rules, const Bounds& bounds, LayoutOptions options = {});

  [[nodiscard]] const System& system() const { return *system_; }
  [[nodiscard]] const FaultRules& rules() const { return *rules_; }
  [[nodiscard]] const Bounds& bounds() const { return bounds_; }
  [[nodiscard]] const RouteTable& routes() const { return routes_; }

  [[nodiscard]] Cell size() const { return static_cast<Cell>(names_.size()); }
  [[nodiscard]] const CellName& name(Cell cell) const { return names_[cell]; }
  [[nodiscard]] std::string text(Cell cell) const;
  [[nodiscard]] std::optional<Cell> find(const CellName& name) const;
  /// The world before any actor has started.
  [[nodiscard]] const std::vector<Value>& blank() const { return blank_; }
  /// The cells that steps start from.
  [[nodiscard]] std::span<const Cell> sources() const { return sources_; }
  /// Stands in for a source: the step that starts all actors.
  [[nodiscard]] Cell beginning() const { return size(); }

  static Cell actor(ActorId id) { return id.index; }
  /// Absent for a node that no allowed fault can stop.
  [[nodiscard]] std::optional<Cell> node(ActorId id) const { return find({CellKind::node, system_->node_of(id)}); }
  [[nodiscard]] std::optional<Cell> disk(ActorId id) const { return find({CellKind::disk, system_->node_of(id)}); }
  /// A connection route's slots follow its first cell.
  [[nodiscard]] Cell route(std::uint32_t index) const { return route_cells_[index]; }
  [[nodiscard]] bool is_link(Cell cell) const {
    return cell < size() && (names_[cell].kind == CellKind::connection || names_[cell].kind == CellKind::datagrams);
  }
  [[nodiscard]] std::optional<Cell> budget() const { return budget_; }
  [[nodiscard]] std::optional<Cell> work() const { return work_; }
  [[nodiscard]] std::optional<Cell> cuts() const { return cuts_; }
  /// Absent unless the system has claims of liveness.
  [[nodiscard]] std::optional<Cell> owed() const { return owed_; }
  [[nodiscard]] std::span<const Cell> monitors() const { return monitors_; }
  [[nodiscard]] std::size_t early_timeout_rule() const { return rules_->size(); }
  [[nodiscard]] bool may_strike(std::size_t rule, ActorId actor) const;
  /// Of a cell of datagrams.
  [[nodiscard]] const Link& link(const CellName& name) const {
    return routes_[routes_.find(name.first, name.second, false)].link;
  }
  [[nodiscard]] bool is_lossy(std::uint32_t route) const { return is_lossy_[route]; }
  /// Whether some actor takes a message only when it is ready for it.
  [[nodiscard]] bool has_guards() const;
  /// Whether no run could tell if this actor's cell were synced as soon as it is stored.
  [[nodiscard]] bool stores_at_once(ActorId actor) const;
  [[nodiscard]] bool forgets_synced_entries(ActorId actor) const {
    return options_.forgets_synced_entries && !node(actor);
  }

  /// Whether faults can stop, which is a step of its own.
  [[nodiscard]] bool can_heal() const { return work_ || owed_; }
  [[nodiscard]] bool judges_progress() const { return work_ && system_->checks_progress(); }
  [[nodiscard]] bool judges_liveness() const { return judges_progress() || owed_; }
  [[nodiscard]] const Claims& claims() const { return claims_; }
  [[nodiscard]] bool has_predicates() const { return !claims_.empty() || !system_->constraints().empty(); }
  [[nodiscard]] Truths truths_in(const std::function<const Value&(Cell)>& cells) const;

  /// An actor has come to this fault point with a budget to spend on it.
  void note_chance(std::size_t rule) const { had_chance_[rule].store(true, std::memory_order_relaxed); }
  [[nodiscard]] bool had_chance(std::size_t rule) const { return had_chance_[rule]; }
  void note_assertion() const { has_asserted_.store(true, std::memory_order_relaxed); }
  [[nodiscard]] bool has_asserted() const { return has_asserted_; }
  void note_forgotten_entry() const { has_missed_entry_.store(true, std::memory_order_relaxed); }
  [[nodiscard]] bool has_missed_entry() const { return has_missed_entry_; }

  void apply(Cell cell, Value& value, const Value& change, Observations& observations) const;

 private:
  Cell add(const CellName& name, Value blank);
  void add_nodes();
  void add_links();
  void add_controls();
  void judge(std::uint32_t index, Value& monitor, const Value& fact, Observations& observations) const;
  void enqueue(std::vector<InFlightMessage>& queue, const InFlightMessage& in_flight, Observations& observations) const;

  const System* system_;
  const FaultRules* rules_;
  Bounds bounds_;
  LayoutOptions options_;
  RouteTable routes_;
  std::vector<bool> is_lossy_;
  Claims claims_;
  std::vector<CellName> names_;
  std::map<CellName, Cell> cells_;
  std::vector<Value> blank_;
  std::vector<Cell> sources_;
  std::vector<Cell> route_cells_;
  std::vector<Cell> monitors_;
  std::optional<Cell> budget_;
  std::optional<Cell> work_;
  std::optional<Cell> cuts_;
  std::optional<Cell> owed_;
  mutable std::vector<std::atomic<bool>> had_chance_ = std::vector<std::atomic<bool>>(rules_->size());
  mutable std::atomic<bool> has_asserted_ = false;
  mutable std::atomic<bool> has_missed_entry_ = false;
};

}  // namespace weir::detail
