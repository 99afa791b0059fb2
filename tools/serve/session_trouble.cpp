// What makes a run inconclusive, although no property was broken.
#include <fmt/format.h>

#include <weir/detail/spelling.hpp>
#include <weir/properties.hpp>

#include "session.hpp"

namespace weir::tools {
namespace {

/// A failure file with so many is about half as large as can be read.
constexpr std::uint64_t least_input_limit = 2'000'000;
constexpr std::size_t most_warnings_in_a_reason = 3;

bool rests_on_identities(const Violation& violation) {
  constexpr std::array others{progress_property, assertion_property, monitors::CommitMonotonic::name,
                              monitors::DurableBeforeQueryable::name};
  return std::ranges::count(others, violation.property) == 0;
}

std::string why_run_is_stuck(const RunResult& run) {
  for (const auto& [count, broken] : run.watched) {
    if (count.name == progress_property && broken) {
      return broken->substr(0, broken->size() - 1);
    }
  }
  return "";
}

std::string why_consumers_were_idle(const RunResult& run) {
  const auto is_idle = [](const PropertyCount& one) {
    return one.name == monitors::AtLeastOnce::name && one.exercised == 0;
  };
  return run.finished && std::ranges::any_of(run.properties, is_idle)
             ? "at-least-once had nothing to judge: no acknowledged record was stored from the subscription's start on"
             : "";
}

}  // namespace

void Session::note_trouble(const std::string& why) {
  why_inconclusive_ = why_inconclusive_.empty() ? why : why_inconclusive_;
}

void Session::note_trouble(const Runner& runner, std::string_view what) {
  const std::string last_line = site_->secrets().excerpt_of(runner.last_line());
  const std::string why = fmt::format("{} {}{}", runner.plan().name, what,
                                      last_line.empty() ? "" : "; its last line was \"" + last_line + "\"");
  note_trouble(runner.last_heard() ? why : with_warnings(why));
}

std::string Session::with_warnings(std::string why) const {
  const std::span<const std::string> warnings = site_->warnings();
  for (const std::string_view warning : warnings.first(std::min(warnings.size(), most_warnings_in_a_reason))) {
    why.append("; ").append(warning.substr(0, warning.find_last_not_of('.') + 1));
  }
  return why;
}

void Session::give_up(std::string_view why) {
  is_weir_to_blame_ = is_weir_to_blame_ || !run_.has_ended();
  note_trouble(site_->secrets().excerpt_of(std::string(why)));
}

void Session::look_for_trouble() {
  // In virtual time a fault can keep a program down for longer than it has to connect.
  const Duration calm_since =
      options_.has_virtual_time && first_connection_ ? faults_stopped_.value_or(run_.now()) : Duration{};
  for (const Runner& runner : runners_) {
    const std::optional<Duration> heard = runner.last_heard();
    // With consumers, the run's draining ends a program.
    const bool has_no_end = runner.is(Program::Role::program) && options_.consumers == 0;
    if (const std::optional<host::Process::Ending>& ending = runner.gave_up()) {
      note_trouble(runner, fmt::format("never connected to {{address}}, and {} {}",
                                       ending->signal != 0 ? "died of signal" : "ended with status",
                                       ending->signal != 0 ? ending->signal : ending->status));
    } else if (!heard && run_.now() - std::max(runner.input_ended().value_or(run_.now()), calm_since) >
                             options_.connect_timeout) {
      note_trouble(runner, fmt::format("never connected to {{address}} within {} (connect_timeout_ms)",
                                       detail::duration_text(options_.connect_timeout)));
    } else if (heard && faults_stopped_ && has_no_end && !runner.is_done() &&
               run_.now() - std::max(*heard, *faults_stopped_) > options_.patience) {
      note_trouble(runner, fmt::format("neither ended nor sent anything for {} after faults had stopped (patience_ms)",
                                       detail::duration_text(options_.patience)));
    }
  }
  const std::uint64_t input_limit = std::max<std::uint64_t>(least_input_limit, options_.max_records / 5);
  if (run_.recording().size() > input_limit) {
    note_trouble(fmt::format("the run reached its limit of {} recorded inputs, which rises with max_records",
                             grouped(input_limit)));
  }
}

void Session::look_for_unfinished_work() {
  for (const Runner& runner : runners_) {
    if (!runner.last_heard()) {
      note_trouble(runner, "had not connected to {address} when Weir stopped");
    } else if (!runner.is_done() && !run_.has_ended()) {
      note_trouble(runner, runner.is(Program::Role::consumer) ? "had not read everything and ended when Weir stopped"
                                                              : "had not finished when Weir stopped");
    } else if (runner.has_failed_unprovoked()) {
      note_trouble(runner, "failed although no fault struck, and never ended well");
    }
  }
  if (awaited_producer_ && !run_.has_ended()) {
    note_trouble("Weir stopped before its own producer had sent all of its records");
  }
}

// Nobody is to blame for what Weir could not serve, and a consumer that never connected has skipped nothing.
bool Session::is_unfounded(const Violation& violation) const {
  const auto is_absent = [](const Runner& one) { return !one.last_heard(); };
  return is_weir_to_blame_ ||
         (violation.property == monitors::AtLeastOnce::name && std::ranges::any_of(runners_, is_absent));
}

void Session::conclude(RunResult& result) {
  if (result.violation && result.violation->property == progress_property && !unknown_call_.empty()) {
    is_weir_to_blame_ = true;
    why_inconclusive_ = result.violation->sentence + " But " + unknown_call_;
  }
  // In virtual time a fault can outlast all of a producer's timeouts.
  const bool is_starved = options_.has_virtual_time && !script().faults.empty() && identities_.is_a_producer_missing();
  const std::string doubt = is_starved ? "" : identities_.doubt();
  if (result.violation &&
      (is_unfounded(*result.violation) || (!doubt.empty() && rests_on_identities(*result.violation)))) {
    result.violation.reset();
  }
  // That no token reached the topic may be only the result of other trouble.
  const bool is_doubt_first = !doubt.empty() && (why_inconclusive_.empty() || !site_->wire().has_consumers);
  tally_.doubt = is_doubt_first ? doubt : why_inconclusive_.empty() ? why_run_is_stuck(result) : why_inconclusive_;
  tally_.idleness = is_starved ? identities_.doubt() : why_consumers_were_idle(result);
  tally_.idle_runs = tally_.idleness.empty() ? 0 : 1;
  if (!options_.has_virtual_time && tally_.doubt.empty()) {
    tally_.doubt = tally_.idleness;
  }
  tally_.records =
      identities_.rows().size() + (options_.has_modelled_producer() && !awaited_producer_ ? options_.records : 0);
  tally_.watched = result.watched;
  for (const Runner& runner : runners_) {
    tally_.by_name[runner.plan().name] = {runner.lives(), runner.failures(), runner.records_given_up(),
                                          runner.effects()};
  }
  std::uint64_t accounted_for = 0;
  for (const auto& [name, counts] : tally_.by_name) {
    accounted_for += counts.effects + counts.given_up;
  }
  if (!result.violation && options_.consumers > 0 &&
      accounted_for < std::uint64_t{options_.records} * options_.token_streams()) {
    tally_.add_remark(
        "Some records never took effect. at-least-once excuses those that were never acknowledged, and those stored "
        "before the consumers' first fetch, as with auto.offset.reset=latest.");
  }
  if (const std::string table = site_->secrets().excerpt_of(identities_.other_table()); !table.empty()) {
    tally_.add_remark(fmt::format("The records went to {}, not to {{topic}}.", table));
  }
  result.programs = tally_;
}

}  // namespace weir::tools
