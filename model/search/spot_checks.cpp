#include "spot_checks.hpp"

#include <fmt/format.h>

#include <ranges>
#include <weir/errors.hpp>

namespace weir::detail {
namespace {

constexpr std::uint32_t first_sampled = 3;
constexpr std::uint32_t sampled_every = 256;
constexpr std::size_t most_samples = 10'000;

class SampledSurroundings final : public StateView {
 public:
  SampledSurroundings(const Interner& interner, const State& state, std::span<const Attempt::Question> questions)
      : interner_(&interner), state_(&state), questions_(questions) {}

  const Value& cell(Cell cell) override { return interner_->value(cell, (*state_)[cell]); }
  bool is_idle(Task timeout) override {
    return std::ranges::any_of(questions_, [&](const Attempt::Question& asked) {
      return asked.kind == Attempt::Question::Kind::idle && asked.subject == timeout && asked.answer != 0;
    });
  }

 private:
  const Interner* interner_;
  const State* state_;
  std::span<const Attempt::Question> questions_;
};

std::uint64_t outcome_of(const Observations& observations) {
  return fold(fold(observations.violation ? 1U : 0U, static_cast<std::uint64_t>(observations.cut_off)),
              observations.exercised.size());
}

std::uint64_t outcome_of(const Attempt& attempt) {
  std::uint64_t outcome = fold(fold(attempt.digest, attempt.questions.size()), outcome_of(attempt.observations));
  for (const auto& [cell, value] : attempt.written) {
    outcome = fold(outcome, value.view().digest() + cell);
  }
  for (const auto& [cell, changes] : attempt.posts) {
    for (const Value& change : changes) {
      outcome = fold(outcome, change.view().digest() + cell);
    }
  }
  return outcome;
}

[[noreturn]] void throw_differs(std::string_view owner, std::string_view input) {
  throw ModelError(fmt::format(
      "nondeterminism: the step in which {} handles {} went differently when it was run again from the same state. A "
      "handler may depend only on its own fields, its input and its context",
      owner, input));
}

}  // namespace

bool SpotChecks::is_due(std::uint64_t handler) {
  const std::uint32_t count = counts_.at(scramble(handler) % counts_.size()).fetch_add(1, std::memory_order_relaxed);
  return count < first_sampled || count % sampled_every == 0;
}

void SpotChecks::sample(const Attempt& attempt, Cell source, const Id* state, std::span<const std::uint32_t> choices) {
  if (attempt.handler_calls == 0 || !is_due(attempt.handlers)) {
    return;
  }
  Sample taken{source,
               {state, state + layout_->size()},
               {choices.begin(), choices.end()},
               attempt.questions,
               outcome_of(attempt),
               attempt.first_actor,
               attempt.first_input};
  repeat(taken);
  if (const std::scoped_lock lock(mutex_); samples_.size() < most_samples) {
    samples_.push_back(std::move(taken));
  }
}

void SpotChecks::sample(Cell cell, Id before, std::span<const Value> changes, const Value& after,
                        const Observations& observations) {
  const Type& fact = *changes.front().view().type;
  if (layout_->name(cell).kind != CellKind::monitor || !is_due(fact.identity + cell)) {
    return;
  }
  Value again = interner_->value(cell, before);
  Observations found_again;
  for (const Value& change : changes) {
    layout_->apply(cell, again, change, found_again);
  }
  if (again != after || outcome_of(found_again) != outcome_of(observations)) {
    throw_differs(layout_->text(cell), fact.name);
  }
}

void SpotChecks::repeat(const Sample& sample) const {
  SampledSurroundings view(*interner_, sample.state, sample.questions);
  Attempt attempt(*layout_, view, sample.choices, {.defers_posts = true});
  attempt.run(sample.source);
  if (outcome_of(attempt) != sample.outcome) {
    throw_differs(layout_->system().name(sample.actor), sample.input->name);
  }
}

// Backwards, since a `static` that each run sets anew would be set in the same order as before.
void SpotChecks::repeat_all() const {
  for (const Sample& sample : std::views::reverse(samples_)) {
    repeat(sample);
  }
}

}  // namespace weir::detail
