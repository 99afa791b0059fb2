#include <fmt/format.h>

#include <weir/detail/campaign.hpp>
#include <weir/errors.hpp>

namespace weir {
namespace {

/// Hashes each step with all that it did, so that the actor at fault is found, not the one that hears of it.
class StepLog final : public Tracer {
 public:
  struct Step {
    ActorId actor;
    std::string_view input;
    std::uint64_t digest = 0;
  };

  // Beyond this, only the digests of whole runs are compared, to keep memory flat.
  static constexpr std::size_t max_steps = 200'000;

  void on(const TraceEvent& event) override {
    if (event.kind == TraceEvent::Kind::handled || event.kind == TraceEvent::Kind::called) {
      is_open_ = steps_.size() < max_steps;
      if (is_open_) {
        steps_.push_back({event.actor, event.value.type_name(), 0});
      }
    }
    // A state can be as long as the run, so hashing it at every step would take quadratic time.
    if (is_open_ && event.kind != TraceEvent::Kind::returned) {
      const auto time = static_cast<std::uint64_t>(event.time.value_or(Duration{}).count());
      for (const std::uint64_t word : {event.value.digest(), std::uint64_t{event.peer.index}, time,
                                       static_cast<std::uint64_t>(event.delay.count())}) {
        steps_.back().digest = detail::fold(steps_.back().digest, word);
      }
    }
  }

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

 private:
  std::vector<Step> steps_;
  bool is_open_ = false;
};

}  // namespace

RunResult simulate_twice(const System& system, const FaultRules& rules, const RunOptions& options) {
  const auto run = [&](StepLog& log) {
    RunOptions traced = options;
    traced.tracer = &log;
    return simulate(system, rules, traced);
  };
  StepLog first_log;
  StepLog second_log;
  RunResult first = run(first_log);
  RunResult second = run(second_log);
  if (first.abandoned || second.abandoned) {
    return first;
  }

  const auto& steps = first_log.steps();
  const auto [one, other] =
      std::ranges::mismatch(steps, second_log.steps(), {}, &StepLog::Step::digest, &StepLog::Step::digest);
  if (one != steps.end()) {
    throw ModelError(fmt::format(
        "nondeterminism: two runs first differ at step {}, where {} handles {}. A handler may depend only on its "
        "actor's fields, its input and its context",
        one - steps.begin() + 1, system.name(one->actor), one->input));
  }
  if (other != second_log.steps().end() || first.digest != second.digest) {
    throw ModelError(fmt::format("nondeterminism: two runs differ after step {}", steps.size()));
  }
  return first;
}

}  // namespace weir
