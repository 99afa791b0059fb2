#pragma once

#include <set>
#include <weir/detail/scenario.hpp>
#include <weir/protocol.hpp>

namespace weir {

enum class Driver : std::uint8_t { simulator, checker };

/// Something that a verdict does not cover.
struct Omission {
  enum class Extent : std::uint8_t {
    all_runs,
    some_runs,   ///< Other runs do cover it.
    not_at_all,  ///< It has no meaning here, as a datagram's loss has none without datagrams.
  };

  std::string name;
  std::string reason;
  Extent extent = Extent::all_runs;

  [[nodiscard]] std::string full_reason() const {
    return extent == Extent::some_runs ? "in some runs; for one, " + reason : reason;
  }
};

/// What `--fixed` pins for this scenario: its bug's fix, and the protocol's. Throws InputError.
Assignments fixes_for(const Protocol& protocol, const std::optional<Sourced>& bug);

std::string own_faults_text(const Protocol& protocol);

namespace detail {
/// The setting of this name, which for `producer-1.acks` is `acks`. Throws InputError.
const Setting& setting_named(const Protocol& protocol, const Sourced& name);
}  // namespace detail

/// Which of the values that seeds draw from a setting takes, in place of the seed's own.
struct Pick {
  std::uint64_t setting = 0;  ///< The hash of its name, which outlasts a change of the list.
  std::uint32_t index = 0;

  bool operator==(const Pick&) const = default;
};

/// A scenario, checked against its protocol: it gives the system and the fault rules of every run.
class Experiment {
 public:
  /// Throws InputError. `other_properties` are names that exist although this protocol may lack them.
  Experiment(const Protocol& protocol, Scenario scenario, Driver driver = Driver::simulator,
             std::span<const std::string_view> other_properties = {});

  /// Settings for one seed. The checker's are the same for every seed.
  [[nodiscard]] Setup setup(std::uint64_t seed, std::span<const Pick> picks = {}) const;
  /// For each setting that seeds vary: how many values they draw from, as the index.
  [[nodiscard]] std::vector<Pick> open_settings() const;
  [[nodiscard]] Setup setup_of(std::vector<std::int64_t> values) const {
    return {*protocol_, std::move(values), bug_, scenario_.fixed, operations_};
  }
  [[nodiscard]] System build(const Setup& setup) const;
  /// Applied to each system that is built from now on, to add observers.
  void equip(std::function<void(System&)> add_observers) { equip_ = std::move(add_observers); }
  /// The scenario of one run with nothing left open, which means the same whatever defaults change.
  [[nodiscard]] Scenario pin(const Setup& setup) const;

  /// With further settings for each actor that the scenario gives a value of its own.
  [[nodiscard]] const Protocol& protocol() const { return *protocol_; }
  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const Bug* bug() const { return bug_; }
  /// It is a bug's own scenario with nothing changed, so some seed breaks the bug's property.
  [[nodiscard]] bool is_known_to_fail() const { return is_known_to_fail_; }
  [[nodiscard]] const FaultRules& rules() const { return rules_; }
  /// The properties that were asked for by name.
  [[nodiscard]] std::span<const std::string> properties() const { return properties_; }
  [[nodiscard]] std::vector<Omission> properties_left_out() const;
  [[nodiscard]] std::vector<Omission> faults_left_out() const;
  /// The protocol's, and those that every run adds.
  [[nodiscard]] std::string assumptions() const;
  /// The properties that were asked for by name although no run promises them.
  [[nodiscard]] std::vector<std::string> unpromised() const;
  /// The faults that the user named, by their place in the rules.
  [[nodiscard]] std::span<const std::size_t> named_faults() const { return named_faults_; }
  /// The open bugs that these settings and faults expose, and that break a property which was asked for.
  [[nodiscard]] std::span<const OpenBug* const> exposed() const { return exposed_; }
  /// The names of its `sometimes` properties.
  [[nodiscard]] const std::set<std::string_view>& sought_states() const { return sought_states_; }
  /// Why no run of the model can vouch for this property.
  [[nodiscard]] std::vector<std::string> doubts_about(std::string_view property) const;

 private:
  using Samples = std::span<const System>;

  void add_own_settings();
  void resolve_bug();
  void resolve_settings();
  void resolve_operations();
  void resolve_faults(Samples systems);
  void resolve_properties(Samples systems, std::span<const std::string_view> other_properties);
  void resolve_timeline(Samples systems);
  void allow_default_faults(Samples systems);
  void allow_budgets(std::span<const Budget> budgets);
  void doubt_unfit_faults(Samples systems);
  void find_exposed_bugs();
  [[nodiscard]] bool is_varied(std::size_t setting) const;
  [[nodiscard]] std::vector<std::int64_t> draw(std::uint64_t seed, const OpenBug* sought,
                                               std::span<const Pick> picks = {}) const;
  void reconcile(std::vector<std::int64_t>& values, const std::vector<Draft::Source>& sources) const;
  [[nodiscard]] std::uint64_t sample_count() const;
  static void require_node(Samples systems, const FaultPoint& fault, const Sourced& target);
  /// A datagram to a reliable node can still be lost, and such a node can ask a fault point.
  static std::vector<ActorId> nodes_open_to(const FaultPoint& fault, const System& system);
  [[nodiscard]] bool is_in_timeline(const FaultPoint& fault) const;
  FaultRule& rule_named(const Sourced& name);
  [[nodiscard]] System build_whole(const Setup& setup) const;
  /// Systems of a few seeds, unfiltered: nodes and promises can vary with the settings drawn.
  [[nodiscard]] std::vector<System> samples() const;

  struct Extended;

  const Protocol* protocol_;
  std::shared_ptr<const Extended> extended_;
  Scenario scenario_;
  Driver driver_;
  const Bug* bug_ = nullptr;
  bool is_known_to_fail_ = false;
  std::vector<std::optional<std::int64_t>> pinned_;
  std::vector<std::uint64_t> setting_streams_;
  FaultRules rules_;
  Operations operations_;
  std::vector<std::size_t> named_faults_;
  std::vector<const OpenBug*> exposed_;
  std::set<std::string_view> sought_states_;
  std::vector<std::string> properties_;
  std::function<void(System&)> equip_;
};

}  // namespace weir
