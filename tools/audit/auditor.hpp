#pragma once

#include <weir/audit/audit.hpp>

namespace weir::tools {

struct Requirement {
  Sourced property;
  std::size_t level = 0;
};

// levels.cpp
/// The user's own faults make the one level, if there are any.
std::vector<FaultLevel> levels_of(const Protocol& protocol, const RealSetup& setup);
Scenario scenario_under(const RealSetup& setup, const FaultLevel& level, const std::vector<std::string>& properties);
/// Throws InputError.
std::vector<Requirement> requirements_of(const AuditRequest& request, const std::vector<FaultLevel>& levels);

/// Runs campaigns of one real setup, or of an alternative to it, until a deadline.
class Auditor {
 public:
  /// Without a time, it takes what the campaigns need, within a limit of its own.
  Auditor(const SearchRequest& request, const RealSetup& setup, std::optional<Clock::duration> time);

  Audit audit(const std::vector<FaultLevel>& levels, const std::vector<Requirement>& required);

 private:
  using Changes = std::vector<std::size_t>;

  [[nodiscard]] Experiment experiment_of(const RealSetup& setup, const FaultLevel& level,
                                         const std::vector<std::string>& properties) const {
    return experiment_of(scenario_under(setup, level, properties));
  }
  [[nodiscard]] Experiment experiment_of(const Scenario& scenario) const;
  [[nodiscard]] CampaignOptions options_until(Clock::time_point deadline) const;
  [[nodiscard]] Audit empty_audit(const std::vector<FaultLevel>& levels,
                                  const std::vector<Requirement>& required) const;
  void search(Audit& audit, std::size_t level, Clock::time_point deadline);
  void find_own_stories(Audit& audit, std::size_t level, Clock::time_point deadline) const;

  // mends.cpp
  [[nodiscard]] std::optional<RealSetup> changed(const Changes& changes) const;
  [[nodiscard]] Changes remedies_for(const std::string& property) const;
  [[nodiscard]] std::vector<Edit> changes_of(const Changes& changes) const;
  /// What a campaign of an alternative has shown of one property at one level.
  struct Trial {
    enum class Outcome : std::uint8_t { held, broke, undecided, out_of_time };
    Outcome outcome = Outcome::out_of_time;
    std::uint64_t runs = 0;
  };
  [[nodiscard]] Experiment trial_of(const RealSetup& alternative, const FaultLevel& level,
                                    const std::vector<std::string>& properties) const;
  /// The same setup is not run twice for one property and level.
  Trial try_out(const RealSetup& alternative, const FaultLevel& level, const std::vector<std::string>& properties,
                std::uint64_t runs);
  [[nodiscard]] bool is_refuted(const RealSetup& alternative, const Audit& audit, const Guarantee& cell) const;
  /// Whether all that held, at any level, holds with the alternative too.
  Trial::Outcome try_the_rest(const RealSetup& alternative, const Audit& audit);
  Mend mend(const Audit& audit, const Guarantee& cell);
  void add_mends(Audit& audit);

  // costs.cpp
  [[nodiscard]] std::vector<Cost> costs_of(const RealSetup& alternative) const;

  // questions.cpp
  struct Findings {
    std::vector<Failure> failures;
    std::uint64_t runs = 0;
    std::string doubt;  ///< Why the rest cannot be said to hold.
  };
  [[nodiscard]] CampaignResult sample(const Experiment& experiment) const;
  [[nodiscard]] Findings try_level(const FaultLevel& level, std::vector<std::string> properties) const;
  [[nodiscard]] std::vector<std::string> holding_without(FaultLevel level, std::vector<std::string> properties) const;
  [[nodiscard]] Answer ask_about(const detail::Chore& chore, std::vector<std::string> properties) const;
  [[nodiscard]] Answer ask_about_downtime(std::vector<std::string> properties) const;
  [[nodiscard]] std::vector<Answer> answers(const std::vector<std::string>& properties) const;

  const SearchRequest* request_;
  const RealSetup* setup_;
  Clock::duration time_;
  Clock::time_point deadline_;
  Clock::time_point mends_deadline_;
  /// By the alternative's settings, the level and the property.
  std::map<std::tuple<std::string, std::string, std::string>, Trial> trials_;
  std::set<std::string> lasting_doubts_;  ///< No remedy lifts them.
  std::vector<Lineage> failing_runs_;     ///< The trial of an alternative begins with these.
};

}  // namespace weir::tools
