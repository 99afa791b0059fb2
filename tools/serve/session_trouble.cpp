// What makes a run inconclusive, although no property was broken.
#include <fmt/format.h>

#include <weir/detail/spelling.hpp>
#include <weir/monitors/processing.hpp>

#include "session.hpp"

namespace weir::tools {
namespace {

/// A failure file with so many is about half as large as can be read.
constexpr std::uint64_t least_input_limit = 2'000'000;
constexpr std::size_t most_warnings_in_a_reason = 3;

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
  has_wire_given_up_ = has_wire_given_up_ || !run_.has_ended();
  note_trouble(site_->secrets().excerpt_of(std::string(why)));
}

void Session::look_for_trouble() {
  for (const Runner& runner : runners_) {
    const std::optional<Duration> heard = runner.last_heard();
    // With consumers, the run's draining ends a program.
    const bool has_no_end = runner.is(Program::Role::program) && options_.consumers == 0;
    if (const std::optional<host::Process::Ending>& ending = runner.gave_up()) {
      note_trouble(runner, fmt::format("never connected to {{address}}, and {} {}",
                                       ending->signal != 0 ? "died of signal" : "ended with status",
                                       ending->signal != 0 ? ending->signal : ending->status));
    } else if (!heard && run_.now() - runner.input_ended().value_or(run_.now()) > options_.connect_timeout) {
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
  if (!first_connection_) {
    note_trouble(with_warnings((site_->wire().is_http ? "no client opened a stream on " : "no client connected to ") +
                               site_->endpoint()));
  }
}

// Nobody is to blame for what Weir could not serve, and a consumer that never connected has skipped nothing.
bool Session::is_unfounded(const Violation& violation) const {
  const auto is_absent = [](const Runner& one) { return !one.last_heard(); };
  return has_wire_given_up_ ||
         (violation.property == monitors::AtLeastOnce::name && std::ranges::any_of(runners_, is_absent));
}

}  // namespace weir::tools
