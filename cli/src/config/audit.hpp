// Which guarantees real settings give, under growing faults.
#pragma once

#include "commands.hpp"
#include "quantities.hpp"
#include "report.hpp"
#include "setup_from_files.hpp"

namespace weir::cli {

struct FaultLevel {
  std::string name;
  std::vector<Sourced> faults;
};

struct Mend {
  std::vector<std::string> changes;  ///< Empty if none was found.
  std::uint64_t runs = 0;            ///< In which the property then held.
  bool is_exhausted = false;         ///< If none was found: every alternative was run, so time was not the reason.
  /// If none was found: the smallest changes after which only the release's open bugs break the property.
  std::vector<std::string> nearest;
  std::string open_bug;
};

struct Guarantee {
  std::string property;
  std::size_t level = 0;
  Verdict verdict = Verdict::inconclusive;
  std::uint64_t runs = 0;
  std::string reason;
  std::optional<Failure> failure;
  Mend mend;
  bool is_cut_short = false;
};

struct EffectiveSetting {
  std::string name;
  std::string value;
  std::string source;
};

struct Audit {
  detail::Imported imported;
  std::string assumptions;
  std::vector<EffectiveSetting> settings;
  std::vector<std::string> properties;
  std::vector<FaultLevel> levels;
  std::vector<Guarantee> guarantees;  ///< By property, then level.
  bool has_crashed = false;

  Guarantee& at(std::size_t property, std::size_t level) { return guarantees[(property * levels.size()) + level]; }
  [[nodiscard]] Verdict verdict() const;
};

/// Runs campaigns of one real setup, or of an alternative to it, until a deadline.
class Auditor {
 public:
  Auditor(const Invocation& invocation, const RealSetup& setup);

  Audit audit();

 private:
  using Changes = std::vector<std::size_t>;

  [[nodiscard]] Experiment experiment_of(const RealSetup& setup, const FaultLevel& level,
                                         const std::vector<std::string>& properties) const;
  [[nodiscard]] CampaignOptions options_until(Clock::time_point deadline) const;
  void search(Audit& audit, std::size_t level, Clock::time_point deadline) const;

  // audit_mends.cpp
  [[nodiscard]] std::optional<RealSetup> changed(const Changes& changes) const;
  [[nodiscard]] Changes remedies_for(const std::string& property) const;
  [[nodiscard]] std::vector<std::string> words_of(const Changes& changes) const;
  /// Nothing if time ran out.
  [[nodiscard]] std::optional<CampaignResult> try_out(const Experiment& alternative) const;
  /// `properties` begins with the one to mend, and goes on with those that must hold beside it.
  Mend mend(const std::vector<std::string>& properties, const FaultLevel& level, std::set<Changes>& refuted) const;

  const Invocation* invocation_;
  const RealSetup* setup_;
  Clock::time_point deadline_;
};

std::string audit_text(const Audit& audit, const Arguments& arguments);
Json audit_json(const Audit& audit, const Arguments& arguments);
std::string audit_page(const Audit& audit, const std::filesystem::path& path);
std::string audit_junit(const Audit& audit, const Arguments& arguments);
std::string audit_conclusion(const Audit& audit);

}  // namespace weir::cli
