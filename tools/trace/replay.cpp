#include <weir/trace/replay.hpp>

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <weir/search/run.hpp>
#include <weir/trace/inquiry.hpp>

namespace weir::tools {

Replay::Replay(const ReplayRequest& request, const std::optional<Entry>& document, std::filesystem::path file)
    : request_(&request),
      file_(std::move(file)),
      target_(ReplayTarget::of(request, document)),
      is_stored_(document && is_failure_file(*document)),
      stored_(document && is_stored_ ? read_stored_violation(*document) : std::nullopt),
      stored_record_(document && is_stored_ ? read_stored_record(*document) : ""),
      stored_cause_(document && is_stored_ ? read_cause(*document) : std::nullopt) {}

void Replay::decide() {
  try {
    follow_file();
    script_failing_seed();
    const bool is_asked_for_others = !request_->scenario.overrides.properties.empty();
    const bool fails =
        stored_ && !is_asked_for_others ? replayed_.breaks(stored_->property) : replayed_.run.violation.has_value();
    if (!fails && !replayed_.crash && !target_->system.is_served() && (stored_ || !divergence_.empty())) {
      search();
    }
  } catch (const Stopped&) {
    is_stopped_ = true;
  }
}

void Replay::follow_file() {
  Replayed replayed = target_->replayer.try_out();
  divergence_ = target_->replayer.divergence(replayed);
  const auto* const timed = std::get_if<TimedRun>(&target_->replayer.source());
  // Beyond the file every choice would be 0, which can keep a correct protocol from ever finishing.
  if (timed != nullptr && timed->script.drawn == Drawn::never && !divergence_.empty() && !replayed.crash &&
      (replayed.run.violation.value_or(Violation{}).is_of_liveness() ||
       (!replayed.run.violation && !replayed.run.finished))) {
    TimedRun free = *timed;
    free.script = freed(timed->script, timed->seed);
    target_ = std::make_unique<ReplayTarget>(target_->experiment, target_->setup, std::move(free),
                                             target_->replayer.limits());
    replayed = target_->replayer.try_out();
  }
  replayed_ = std::move(replayed);
}

// A seed would draw other faults under any change, so a failure's trials need its script.
void Replay::script_failing_seed() {
  const std::uint64_t* const seed = std::get_if<std::uint64_t>(&target_->replayer.source());
  const auto recorded = seed != nullptr && replayed_.run.violation
                            ? unshrunk(target_->experiment, {*seed}, request_->search)
                            : std::nullopt;
  if (recorded) {
    auto scripted = std::make_unique<ReplayTarget>(target_->experiment, target_->setup,
                                                   TimedRun{*seed, 0, recorded->script}, target_->replayer.limits());
    if (scripted->replayer.try_out().run.digest == replayed_.run.digest) {
      target_ = std::move(scripted);
    }
  }
}

void Replay::search() {
  std::vector<Sourced> properties = request_->scenario.overrides.properties;
  if (properties.empty() && stored_) {
    properties.push_back({stored_->property, file_.string()});
  }
  NewSearch& search = search_.emplace(search_again(*request_, *target_, std::move(properties)));
  if (search.found) {
    target_ = std::move(search.found);
    replayed_ = std::move(search.replayed);
    // The checker gives only the violation.
    replayed_ = target_->replayer.is_timed() ? replayed_ : target_->replayer.try_out();
  }
}

// A recording holds the programs' answers to one run. To another they would have answered otherwise.
bool Replay::has_outrun_recording() const {
  const Scenario& flags = request_->scenario.overrides;
  const bool only_judges_anew = !flags.properties.empty() && flags.settings.empty() && !flags.faults &&
                                flags.limits.empty() && !flags.bug && !flags.fixed;
  const std::optional<Violation>& violation = replayed_.run.violation;
  return target_->system.is_served() && !divergence_.empty() &&
         !(violation && (only_judges_anew || violation == stored_));
}

Cause Replay::cause() const {
  const Scenario& flags = request_->scenario.overrides;
  if (stored_cause_ && divergence_.empty() && !search_ && stored_ == replayed_.run.violation &&
      flags.settings.empty() && !flags.fixed) {
    return *stored_cause_;
  }
  return inquire(*target_, replayed_.run, Discovery{is_stored_ ? nullptr : &target_->experiment}, request_->search);
}

Report Replay::report() const {
  const Replayer& replayer = target_->replayer;
  Report report{Scope::of(target_->experiment)};
  // Recorded requests that no longer fit the run can make the gateway fail.
  if (replayed_.crash && !has_outrun_recording()) {
    report.crash = {replayer.seed().value_or(0), *replayed_.crash};
    report.why_inconclusive = *replayed_.crash;
    return report;
  }
  report.tally.add(replayer.seed().value_or(0), replayed_.run);
  if (has_outrun_recording()) {
    report.why_inconclusive = "what the programs did fits only the file's own run; --allow-programs runs them again";
    return report;
  }
  if (replayed_.run.violation) {
    report.verdict = Verdict::fail;
    report.failures = {{*replayed_.run.violation, replayed_.run.events, replayer.seed(),
                        is_stored_ ? std::optional(file_) : std::nullopt}};
    report.failures.front().is_explored = replayer.is_explored();
    return report;
  }
  if (is_stopped_) {
    report.why_inconclusive = request_->search.deadline().reason();
  } else if (!request_->doubt_of_recording.empty()) {
    report.why_inconclusive = request_->doubt_of_recording;
  } else if (search_ && search_->crash) {
    report.crash = search_->crash;
    report.why_inconclusive = search_->crash->text();
  } else if (search_) {
    const bool is_stuck = replayer.is_timed() && !replayed_.run.finished;
    report.why_inconclusive = is_stuck ? "the file's run never finished" : search_->why_inconclusive;
  } else {
    report.why_inconclusive = replayed_.why_inconclusive.empty()
                                  ? Evidence::of(target_->experiment, report.tally).why_vacuous()
                                  : replayed_.why_inconclusive;
  }
  report.verdict = report.why_inconclusive.empty() ? Verdict::pass : Verdict::inconclusive;
  return report;
}

std::vector<std::string> Replay::remarks() const {
  std::vector<std::string> remarks;
  const bool is_found = search_ && !search_->found_with.empty();
  if (!stored_record_.empty() && stored_ == replayed_.run.violation) {
    remarks.push_back("The record is " + stored_record_);
  }
  if (target_->system.is_served() && !divergence_.empty()) {
    remarks.push_back(fmt::format("The run left the file {}.", divergence_));
  } else if (!divergence_.empty()) {
    remarks.push_back(fmt::format("The {} left the file {}, and went on to a verdict of its own.",
                                  is_found ? "replay" : "run", divergence_));
  }
  if (stored_ && stored_ != replayed_.run.violation) {
    remarks.push_back(fmt::format("The file's run broke {}: {}", stored_->property, stored_->sentence));
  }
  if (search_) {
    remarks.push_back(fmt::format(
        "The replay did not show {}, so the file's scenario was searched again. {}",
        stored_ ? "that failure" : "the file's run",
        is_found ? fmt::format("This run was found with {}, after {}.", search_->found_with, search_->extent())
                 : fmt::format("No such failure was found in {}.", search_->extent())));
  }
  return remarks;
}

std::string Replay::brief() const {
  const std::string left = divergence_.empty() ? "" : "left the file " + divergence_;
  return !search_ ? left : fmt::format("{}{}searched again ({})", left, left.empty() ? "" : "; ", search_->extent());
}

std::string Replay::covered() const {
  return search_
             ? fmt::format("in this run, and a new search of {} found no failure like the file's", search_->extent())
             : "in this run";
}

void Replay::add_keys(Json& json) const {
  json["diverged"] = !divergence_.empty();
  if (!divergence_.empty()) {
    json["divergence"] = divergence_;
  }
  json["searched_again"] = search_.has_value();
  if (search_) {
    json["search"] = {{"runs", search_->tally.runs},
                      {"events", search_->tally.events},
                      {"states", search_->states},
                      {"complete", search_->is_complete},
                      {"found_with", search_->found_with.empty() ? Json() : Json(search_->found_with)}};
  }
}

}  // namespace weir::tools
