#include <weir/trace/failures.hpp>

#include <fmt/format.h>

#include <numeric>
#include <sstream>
#include <weir/errors.hpp>

#include <weir/formats/files.hpp>
#include <weir/formats/quantities.hpp>
#include <weir/search/run.hpp>
#include <weir/trace/explanation.hpp>
#include <weir/trace/inquiry.hpp>
#include <weir/trace/replay.hpp>

namespace weir::tools {
namespace {

constexpr std::uint64_t longest_served_run_with_a_page = 2'000'000;
/// Whatever is done with a longer run takes long enough for the user to be told of the failure first.
constexpr std::uint64_t longest_run_told_late = 100'000;

/// `weir replay FILE`, without this command's flags.
ReplayRequest plain_replay(const std::filesystem::path& file, const SearchOptions& options) {
  ReplayRequest request;
  request.scenario.target = file.string();
  request.search = options.with_grace();
  request.search.notices.progress = Notices{}.progress;
  return request;
}

void replay_file(const ReplayRequest& request, std::ostream* story) {
  Replay replay(request, read_document(request.scenario.target), request.scenario.target);
  replay.decide();
  show_replay(request, replay, story);
}

/// How the replay of this text differs from the run that it was written from; empty if it does not.
std::string flaw_of(const SearchOptions& options, const StoredRun& stored, const std::string& text) {
  const std::string name = file_name(stored, text);
  try {
    const auto target = ReplayTarget::of(plain_replay(name, options), parse_document(text, name));
    const Replayed replayed = target->replayer.try_out();
    if (const std::string where = target->replayer.divergence(replayed); !where.empty()) {
      return "its replay leaves it " + where;
    }
    return !stored.violation || replayed.breaks(stored.violation->property)
               ? ""
               : replayed.crash.value_or("its replay does not break " + stored.violation->property);
  } catch (const InputError& error) {
    return error.what();
  } catch (const Stopped&) {
    return "";  // A file that is unchecked is better than none.
  }
}

std::optional<std::filesystem::path> try_to_write(const SearchOptions& options, const StoredRun& stored,
                                                  const std::string& text) {
  try {
    std::filesystem::path file = options.out / file_name(stored, text);
    write_text(file, text);
    return file;
  } catch (const InputError& error) {
    options.notices.warn(error.what() + std::string("; choose another folder with --out"));
    return std::nullopt;
  }
}

[[noreturn]] void throw_unfaithful(std::string_view finding, std::string_view flaw) {
  throw ModelError(
      fmt::format("{} But no file was written, since it would not replay: {}. Either a handler or the "
                  "protocol's `build` is nondeterministic, or this is a fault in Weir",
                  finding, flaw));
}

std::optional<std::filesystem::path> store_path(const SearchOptions& options, const Experiment& experiment,
                                                const std::optional<Violation>& violation, const Path& path,
                                                std::optional<Cause> cause = std::nullopt) {
  Scenario scenario = experiment.pin(experiment.setup(0));
  const Bounds bounds = Bounds::of(experiment);
  scenario.early_timeouts = bounds.early_timeouts;
  scenario.queue_bound = bounds.queue;
  scenario.connection_bound = bounds.connections;
  const StoredRun stored{std::move(scenario), violation, path, {}, std::move(cause)};
  const std::string text = stored_text(stored, experiment.protocol(), {});
  if (const std::string flaw = flaw_of(options, stored, text); !flaw.empty()) {
    throw_unfaithful(violation ? fmt::format("{} is broken. {}", violation->property, violation->sentence)
                               : "A run reaches the probe.",
                     flaw);
  }
  return try_to_write(options, stored, text);
}

void announce(const SeedFailure& failure, const SearchOptions& options) {
  const std::string news = fmt::format("{} is broken {}", failure.violation.property, failure.place());
  if (failure.events <= longest_run_told_late) {
    options.notices.progress(news + "; shrinking");
  } else {
    options.on_long_failure(fmt::format("{}, in a run of {}", news, counted(failure.events, "event")));
  }
}

/// Gives the flaw of the run's file, and fills in the failure if there is none.
std::string store_run(const Experiment& experiment, const FailingRun& failing, const SearchOptions& options,
                      const Storing& storing, Failure& failure) {
  if (!failing.run.violation) {
    return "the seed's run went differently when it was repeated";
  }
  TimedRun timed{failure.seed.value_or(0), failing.run.digest, failing.script};
  timed.is_explored = failure.is_explored;
  const ReplayTarget target(experiment, experiment.setup_of(failing.values), timed,
                            {options.limits(options.with_grace().overtime())});
  timed.trail = target.replayer.trail({failing.run});
  StoredRun stored{experiment.pin(target.setup), failing.run.violation, std::move(timed)};
  if (storing.scope == FileScope::the_broken_one) {
    stored.scenario.properties = {{failing.run.violation->property, {}}};
  }
  const auto text = [&] { return stored_text(stored, experiment.protocol(), target.system.names()); };
  std::string flaw = flaw_of(options, stored, text());
  if (flaw.empty()) {
    const auto discovery =
        storing.runs_to_find ? std::optional(Discovery{&experiment, *storing.runs_to_find}) : std::nullopt;
    const Cause cause = inquire(target, failing.run, discovery, options);
    stored.cause = cause.needless ? std::optional(cause) : std::nullopt;
    failure.violation = *failing.run.violation;
    failure.file = try_to_write(options, stored, text());
    failure.events = failing.run.events;
    const ReplayTarget unhurried(experiment, target.setup, target.replayer.source(),
                                 {options.limits(options.with_grace().overtime())});
    describe(failure, unhurried, {failing.run}, cause);
  }
  return flaw;
}

// Secrets have been taken out of the recording, so its digest is not the live run's.
std::string sealed_text(const ReplayTarget& target, const Replayed& replayed, StoredRun& stored) {
  auto& timed = std::get<TimedRun>(stored.run);
  timed.digest = replayed.run.digest;
  timed.trail = target.replayer.trail(replayed);
  return stored_text(stored, target.experiment.protocol(), target.system.names());
}

}  // namespace

Failure shrink_and_store(const Experiment& experiment, const SeedFailure& failure, const SearchOptions& options,
                         const Storing& storing) {
  if (options.programs) {
    return options.programs->store(experiment, failure, options, storing.runs_to_find);
  }
  announce(failure, options);
  Failure told{.violation = failure.violation, .steps = failure.events, .events = failure.events};
  told.credit(failure);
  const auto store = [&](const std::optional<FailingRun>& run) {
    return run ? store_run(experiment, *run, options, storing, told) : "";
  };
  std::optional<FailingRun> failing = shrink_in_time(experiment, failure.lineage(), options);
  const bool is_cut_short = options.overtime().has_passed();
  std::string flaw = store(failing);
  if (!flaw.empty()) {
    failing = unshrunk(experiment, failure.lineage(), options);
    flaw = store(failing);
  }
  if (!flaw.empty()) {
    throw_unfaithful(
        fmt::format("{} is broken {}. {}", failure.violation.property, failure.place(), failure.violation.sentence),
        flaw);
  }
  options.notices.progress("");
  if (!failing) {
    told.remark = "The run could not be repeated within the limits, so it has no file.";
  } else if (options.shrink.count() > 0) {
    told.faults = std::accumulate(failing->run.faults.begin(), failing->run.faults.end(), std::uint64_t{0});
    told.remark =
        fmt::format("Shrunk from {} to {}, with {}.{}", counted(failure.events, "event"), grouped(told.events),
                    counted(told.faults, "fault"),
                    is_cut_short ? fmt::format(" Shrinking ended early: {}.", options.deadline().reason()) : "");
  }
  return told;
}

std::string served_text(const Experiment& experiment, const Setup& setup, StoredRun stored,
                        const SearchOptions& options) {
  const ReplayTarget target(experiment, setup, std::get<TimedRun>(stored.run), {options.limits({})});
  return sealed_text(target, target.replayer.try_out(), stored);
}

Failure store_served(const Experiment& experiment, const Setup& setup, StoredRun stored, const SearchOptions& options) {
  const auto& timed = std::get<TimedRun>(stored.run);
  const Violation violation = stored.violation.value_or(Violation{});
  const std::string finding = fmt::format("{} is broken {}. {}", violation.property,
                                          place_of_run(timed.origin(), timed.is_explored), violation.sentence);
  const ReplayTarget target(experiment, setup, timed, {options.limits({})});
  const Replayed replayed = target.replayer.try_out();
  if (replayed.run.violation != violation) {
    throw_unfaithful(finding, replayed.crash.value_or("its replay ends otherwise"));
  }
  const std::string text = sealed_text(target, replayed, stored);
  if (const std::string flaw = flaw_of(options, stored, text); !flaw.empty()) {
    throw_unfaithful(finding, flaw);
  }
  Failure failure{.violation = violation,
                  .seed = target.replayer.seed(),
                  .file = try_to_write(options, stored, text),
                  .remark = stored.record.empty() ? "" : "The record is " + stored.record,
                  .events = replayed.run.events,
                  .is_explored = timed.is_explored};
  describe(failure, target, replayed, stored.cause.value_or(Cause{}));
  add_story_page(failure, options, longest_served_run_with_a_page);
  return failure;
}

Failure store_counterexample(const Experiment& experiment, const Violation& violation, const Path& path,
                             const SearchOptions& options) {
  const ReplayTarget target(experiment, experiment.setup(0), path, {options.limits(options.with_grace().overtime())});
  Failure failure{.violation = violation};
  std::optional<Cause> cause;
  try {
    if (const Replayed replayed = target.replayer.try_out(); replayed.breaks(violation.property)) {
      cause = inquire(target, replayed.run, Discovery{}, options);
      describe(failure, target, replayed, *cause);
    }
  } catch (const Stopped&) {
    cause.reset();
  }
  failure.steps = path.length();
  failure.file = store_path(options, experiment, violation, path, cause && cause->needless ? cause : std::nullopt);
  return failure;
}

std::optional<std::filesystem::path> store_witness(const Experiment& experiment, const Path& path,
                                                   const SearchOptions& options) {
  return store_path(options, experiment, std::nullopt, path);
}

std::optional<std::filesystem::path> store_crash(const Experiment& experiment, const std::optional<SeedCrash>& crash,
                                                 const SearchOptions& options) {
  if (!crash || !crash->explored || options.programs) {
    return std::nullopt;
  }
  const Lineage& lineage = *crash->explored;
  std::optional<Script> script = script_of_crash(experiment, lineage, options.limits(options.with_grace().overtime()));
  if (!script) {
    return std::nullopt;
  }
  const Setup setup = experiment.setup(lineage.seed, lineage.picks);
  // Its digest is 0, as that of a replay which crashes. So any other replay has left the file, and searches anew.
  const StoredRun stored{experiment.pin(setup), std::nullopt,
                         TimedRun{.seed = lineage.seed, .script = std::move(*script), .is_explored = true}};
  const std::string text = stored_text(stored, experiment.protocol(), experiment.build(setup).names());
  if (const std::string flaw = flaw_of(options, stored, text); !flaw.empty()) {
    options.notices.warn("no file of the crash was written, since it would not replay: " + flaw);
    return std::nullopt;
  }
  return try_to_write(options, stored, text);
}

std::string why_inconclusive(const Experiment& experiment, const CampaignResult& result, const SearchOptions& options) {
  const std::optional<std::filesystem::path> file = store_crash(experiment, result.crash, options);
  return result.why_inconclusive + (file ? fmt::format("; {} replays it", file->string()) : "");
}

std::string story_text(const std::filesystem::path& file, const SearchOptions& options) {
  try {
    std::ostringstream story;
    replay_file(plain_replay(file, options), &story);
    return story.str();
  } catch (const InputError& error) {
    return error.what();
  }
}

void add_story_page(Failure& failure, const SearchOptions& options, std::uint64_t most_events) {
  if (!failure.file || failure.page || failure.events > most_events) {
    return;
  }
  try {
    const std::filesystem::path page = std::filesystem::path(*failure.file).replace_extension(".html");
    ReplayRequest request = plain_replay(*failure.file, options);
    request.html = page;
    replay_file(request, nullptr);
    std::error_code ignored;
    failure.page = std::filesystem::exists(page, ignored) ? std::optional(page) : std::nullopt;
  } catch (const InputError& error) {
    options.notices.warn(error.what());
  }
}

}  // namespace weir::tools
