// The properties and constraints that are predicates over states. Every driver judges them through this class.
#pragma once

#include <weir/system.hpp>

namespace weir::detail {

/// A bit for each claim, in the order of the system's monitors.
using ClaimSet = std::uint64_t;
/// The checker keeps the last bit for `progress`.
constexpr std::size_t max_claims = 63;

struct Truths {
  ClaimSet conditions = 0;
  ClaimSet triggers = 0;
  bool is_within_constraints = true;

  bool operator==(const Truths&) const = default;
};

class Claims {
 public:
  explicit Claims(const System& system);

  [[nodiscard]] bool empty() const { return monitors_.empty(); }
  [[nodiscard]] std::size_t size() const { return monitors_.size(); }
  /// Its place among the system's monitors.
  [[nodiscard]] std::uint32_t monitor_of(std::size_t claim) const { return monitors_[claim]; }
  [[nodiscard]] ClaimSet of_kind(Claim::Kind kind) const { return by_kind_.at(static_cast<std::size_t>(kind)); }
  [[nodiscard]] ClaimSet of_liveness() const {
    return of_kind(Claim::Kind::eventually) | of_kind(Claim::Kind::leads_to);
  }

  [[nodiscard]] Truths truths_in(const SystemView& view) const;
  /// The same, and whether the state is within the constraints.
  [[nodiscard]] Truths bounded_truths_in(const SystemView& view) const;

  /// A claim of liveness is owed from the start or from its trigger, until its condition holds.
  [[nodiscard]] ClaimSet owed_at_first() const { return of_kind(Claim::Kind::eventually); }
  [[nodiscard]] static ClaimSet owed_after(ClaimSet owed, const Truths& truths) {
    return (owed | truths.triggers) & ~truths.conditions;
  }
  [[nodiscard]] ClaimSet broken_by(const Truths& truths) const {
    return of_kind(Claim::Kind::invariant) & ~truths.conditions;
  }
  /// In a search. If it does not follow the state further, a trigger there shows nothing.
  [[nodiscard]] ClaimSet exercised_by(const Truths& truths, bool is_followed) const {
    const ClaimSet raised = truths.triggers | (truths.conditions & of_kind(Claim::Kind::eventually));
    return exercised_at_once(truths) | (is_followed ? raised : 0);
  }
  /// A simulation can be cut off after a trigger, so there a claim of liveness counts only once it is met.
  [[nodiscard]] static ClaimSet met_by(ClaimSet owed, const Truths& truths) {
    return (owed | truths.triggers) & truths.conditions;
  }
  [[nodiscard]] ClaimSet exercised_at_once(const Truths& truths) const {
    return of_kind(Claim::Kind::invariant) | (truths.conditions & of_kind(Claim::Kind::sometimes));
  }

  // Each is about the first of the set.
  [[nodiscard]] Violation broken(ClaimSet invariants) const;
  /// `how` ends the sentence, such as "and nothing more is bound to happen".
  [[nodiscard]] Violation unmet(ClaimSet owed, std::string_view how) const;

 private:
  [[nodiscard]] const System::Monitor& first_of(ClaimSet claims) const;

  const System* system_;
  std::vector<std::uint32_t> monitors_;
  std::array<ClaimSet, 4> by_kind_{};
};

}  // namespace weir::detail
