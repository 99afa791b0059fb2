// Catch2 matchers, for version 2 or 3. A failure's message is the story and the command that replays it.
#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers.hpp>
#define WEIR_CATCH_MATCHER Catch::Matchers::MatcherBase
#else
#include <catch2/catch.hpp>
#define WEIR_CATCH_MATCHER Catch::MatcherBase
#endif
#include <ostream>
#include <weir/trial.hpp>

namespace weir {
namespace detail {

class TrialMatcher : public WEIR_CATCH_MATCHER<Trial> {
 public:
  /// With no seeds it checks. With no property it expects a pass.
  TrialMatcher(std::optional<std::uint64_t> seeds, std::string property)
      : seeds_(seeds), property_(std::move(property)) {}

  bool match(const Trial& trial) const override {
    const Trial aimed = property_.empty() ? trial : trial.with("--property " + property_);
    const Finding finding = seeds_ ? aimed.run(*seeds_) : aimed.check();
    const bool matches = property_.empty() ? finding.verdict == Verdict::pass : finding.property == property_;
    instead_ = matches ? "" : ", but:\n" + finding.explain();
    return matches;
  }

  std::string describe() const override {
    return (property_.empty() ? "holds" : "violates " + property_) +
           (seeds_ ? " in " + std::to_string(*seeds_) + " seeds" : " under check") + instead_;
  }

 private:
  std::optional<std::uint64_t> seeds_;
  std::string property_;
  mutable std::string instead_;
};

}  // namespace detail

/// An inconclusive search matches none of these.
inline detail::TrialMatcher holds_for(std::uint64_t seeds) { return {seeds, ""}; }
inline detail::TrialMatcher holds_exhaustively() { return {std::nullopt, ""}; }
inline detail::TrialMatcher violates(std::string property, std::uint64_t within_seeds = 50'000) {
  return {within_seeds, std::move(property)};
}
inline detail::TrialMatcher violates_under_check(std::string property) { return {std::nullopt, std::move(property)}; }

}  // namespace weir

#undef WEIR_CATCH_MATCHER
