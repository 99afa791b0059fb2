#include "failures.hpp"

#include <fmt/format.h>

#include <numeric>
#include <sstream>
#include <weir/detail/guard.hpp>
#include <weir/errors.hpp>

#include "cutoff.hpp"
#include "files.hpp"
#include "junit.hpp"
#include "quantities.hpp"
#include "replay/replay_target.hpp"

namespace weir::cli {
namespace {

/// The page of a longer run takes seconds and tens of megabytes, so it is left to `weir replay --html`.
constexpr std::uint64_t longest_run_with_a_page = 50'000;
/// Whatever is done with a longer run takes long enough for the user to be told of the failure first.
constexpr std::uint64_t longest_run_told_late = 100'000;

/// `weir replay FILE`, without this command's flags.
Invocation plain_replay(const Invocation& invocation, const std::filesystem::path& file, const Cutoff& cutoff) {
  return {{.command = Command::replay,
           .target = file.string(),
           .jobs = invocation.arguments.jobs,
           .stall = invocation.arguments.stall},
          invocation.protocols,
          {invocation.console.out, invocation.console.err, false, cutoff.flag()}};
}

std::string replay_file(const Invocation& invocation, const std::filesystem::path& file,
                        std::optional<std::filesystem::path> page) {
  const Cutoff cutoff(invocation, grace);
  std::ostringstream story;
  Invocation replay = plain_replay(invocation, file, cutoff);
  replay.arguments.html = std::move(page);
  replay.console.out = &story;
  replay_command(replay);
  return story.str();
}

/// How the replay of this text differs from the run that it was written from; empty if it does not.
std::string flaw_of(const Invocation& invocation, const StoredRun& stored, const std::string& text) {
  const Cutoff cutoff(invocation, grace);
  const std::string name = file_name(stored, text);
  try {
    const Invocation replay = plain_replay(invocation, name, cutoff);
    const auto target = ReplayTarget::of(replay, parse_document(text, name), cutoff.flag());
    const Replayed replayed = target->replayer.run(nullptr);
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

std::optional<std::filesystem::path> try_to_write(const Invocation& invocation, const StoredRun& stored,
                                                  const std::string& text) {
  try {
    std::filesystem::path file = invocation.arguments.out / file_name(stored, text);
    write_text(file, text);
    return file;
  } catch (const InputError& error) {
    invocation.console.warn(error.what() + std::string("; choose another folder with --out"));
    return std::nullopt;
  }
}

[[noreturn]] void throw_unfaithful(std::string_view finding, std::string_view flaw) {
  throw ModelError(
      fmt::format("{} But no file was written, since it would not replay: {}. Either a handler or the "
                  "protocol's `build` is nondeterministic, or this is a fault in Weir",
                  finding, flaw));
}

std::optional<std::filesystem::path> store_path(const Invocation& invocation, const Experiment& experiment,
                                                const std::optional<Violation>& violation, const Path& path) {
  Scenario scenario = experiment.pin(experiment.setup(0));
  const Bounds bounds = Bounds::of(experiment);
  scenario.early_timeouts = bounds.early_timeouts;
  scenario.queue_bound = bounds.queue;
  scenario.connection_bound = bounds.connections;
  const StoredRun stored{std::move(scenario), violation, path};
  const std::string text = stored_text(stored, {});
  if (const std::string flaw = flaw_of(invocation, stored, text); !flaw.empty()) {
    throw_unfaithful(violation ? fmt::format("{} is broken. {}", violation->property, violation->sentence)
                               : "A run reaches the probe.",
                     flaw);
  }
  return try_to_write(invocation, stored, text);
}

std::uint64_t effort_of(const Arguments& arguments) {
  // The other commands can have many failures to shrink.
  const std::chrono::milliseconds usual{arguments.command == Command::run ? 5000 : 1000};
  return shrink_effort_per_second * static_cast<std::uint64_t>(arguments.shrink.value_or(usual).count()) / 1000;
}

std::optional<Specimen> shrink_until(const Cutoff& cutoff, const Invocation& invocation, const Experiment& experiment,
                                     std::uint64_t seed, std::uint64_t effort) {
  Specimen specimen;
  try {
    const auto work = [&] { specimen = shrink(experiment, seed, effort, cutoff.flag()); };
    const bool has_fallen = detail::run_guarded(work, invocation.arguments.stall, cutoff.flag()).has_value();
    return has_fallen || specimen.run.abandoned ? std::nullopt : std::optional(std::move(specimen));
  } catch (const std::bad_alloc&) {
    return std::nullopt;
  }
}

std::optional<Specimen> unshrunk(const Invocation& invocation, const Experiment& experiment, std::uint64_t seed) {
  return shrink_until(Cutoff(invocation, grace), invocation, experiment, seed, 0);
}

void announce(const Invocation& invocation, const SeedFailure& failure) {
  const std::string news = fmt::format("{} is broken at seed {}", failure.violation.property, failure.seed);
  if (failure.events <= longest_run_told_late) {
    invocation.console.show_progress(news + "; shrinking");
  } else if (invocation.arguments.command == Command::run && !invocation.arguments.json) {
    *invocation.console.out << fmt::format("FAIL: {}, in a run of {}. The report follows.\n\n", news,
                                           counted(failure.events, "event"))
                            << std::flush;
  } else if (invocation.arguments.command == Command::run) {
    invocation.console.warn(news);
  }
}

/// Gives the flaw of the specimen's file, and fills in the failure if there is none.
std::string store_specimen(const Invocation& invocation, const Experiment& experiment, const Specimen& specimen,
                           Failure& failure) {
  if (!specimen.run.violation) {
    return "the seed's run went differently when it was repeated";
  }
  const Cutoff cutoff(invocation, grace);
  TimedRun timed{failure.seed.value_or(0), specimen.run.digest, specimen.script};
  const ReplayTarget target(experiment, experiment.setup_of(specimen.values), timed,
                            {invocation.arguments.stall, cutoff.flag()});
  timed.trail = target.replayer.trail();
  StoredRun stored{experiment.pin(target.setup), specimen.run.violation, std::move(timed)};
  // An audit judges its properties together, but each file stands for one.
  if (invocation.arguments.command == Command::audit) {
    stored.scenario.properties = {{specimen.run.violation->property, {}}};
  }
  const std::string text = stored_text(stored, target.system.names());
  std::string flaw = flaw_of(invocation, stored, text);
  if (flaw.empty()) {
    failure.violation = *specimen.run.violation;
    failure.file = try_to_write(invocation, stored, text);
    failure.events = specimen.run.events;
    failure.steps = target.replayer.story_steps(specimen.run);
  }
  return flaw;
}

/// A shard's file may have stayed on its machine.
std::string story_if_here(const Invocation& invocation, const std::filesystem::path& file) {
  try {
    return story_text(invocation, file);
  } catch (const InputError& error) {
    return error.what();
  }
}

std::vector<TestCase> test_cases_of(const Invocation& invocation, const Report& report,
                                    const std::optional<std::string>& story) {
  std::vector<TestCase> cases;
  for (const Failure& failure : report.failures) {
    const std::string details = failure.file ? fmt::format("{}\nReplay it with:\n  {}\n",
                                                           story ? *story : story_if_here(invocation, *failure.file),
                                                           replay_command(invocation.arguments, *failure.file))
                                             : "";
    cases.push_back({failure.violation.property, Verdict::fail, failure.violation.sentence, details});
  }
  for (const auto& [name, exercised] : report.tally.properties) {
    if (std::ranges::find(cases, name, &TestCase::name) == cases.end()) {
      cases.push_back(
          {std::string(name), exercised > 0 ? std::optional(Verdict::pass) : std::nullopt, "nothing to judge"});
    }
  }
  if (report.crash || report.verdict == Verdict::inconclusive) {
    cases.push_back({"search", Verdict::inconclusive, report.crash ? report.crash->what : report.why_inconclusive});
  }
  return cases;
}

}  // namespace

std::optional<Specimen> shrink_in_time(const Invocation& invocation, const Experiment& experiment, std::uint64_t seed) {
  // A smaller run may crash an actor where this one did not. That must not cost the failure in hand.
  std::optional<Specimen> specimen =
      shrink_until(Cutoff(invocation), invocation, experiment, seed, effort_of(invocation.arguments));
  return specimen ? specimen : unshrunk(invocation, experiment, seed);
}

Failure shrink_and_store(const Invocation& invocation, const Experiment& experiment, const SeedFailure& failure) {
  announce(invocation, failure);
  Failure told{.violation = failure.violation, .steps = failure.events, .seed = failure.seed, .events = failure.events};
  std::optional<Specimen> specimen = shrink_in_time(invocation, experiment, failure.seed);
  const bool is_cut_short = Cutoff(invocation).is_raised();
  if (specimen && !store_specimen(invocation, experiment, *specimen, told).empty()) {
    specimen = unshrunk(invocation, experiment, failure.seed);
    if (const std::string flaw = specimen ? store_specimen(invocation, experiment, *specimen, told) : "";
        !flaw.empty()) {
      throw_unfaithful(fmt::format("{} is broken at seed {}. {}", failure.violation.property, failure.seed,
                                   failure.violation.sentence),
                       flaw);
    }
  }
  invocation.console.show_progress("");
  if (!specimen) {
    told.remark = "The run could not be repeated within the limits, so it has no file.";
  } else if (effort_of(invocation.arguments) > 0) {
    const std::uint64_t faults =
        std::accumulate(specimen->run.faults.begin(), specimen->run.faults.end(), std::uint64_t{0});
    told.remark = fmt::format("Shrunk from {} to {}, with {}.{}", counted(failure.events, "event"),
                              grouped(told.events), counted(faults, "fault"),
                              is_cut_short ? fmt::format(" Shrinking ended early: {}.", why_stopped(invocation)) : "");
  }
  return told;
}

Failure store_counterexample(const Invocation& invocation, const Experiment& experiment, const Violation& violation,
                             const Path& path) {
  return {violation, path.length(), std::nullopt, store_path(invocation, experiment, violation, path)};
}

std::optional<std::filesystem::path> store_witness(const Invocation& invocation, const Experiment& experiment,
                                                   const Path& path) {
  return store_path(invocation, experiment, std::nullopt, path);
}

std::string story_text(const Invocation& invocation, const std::filesystem::path& file) {
  return replay_file(invocation, file, std::nullopt);
}

void add_story_page(const Invocation& invocation, Failure& failure) {
  if (!failure.file || failure.events > longest_run_with_a_page) {
    return;
  }
  try {
    const std::filesystem::path page = std::filesystem::path(*failure.file).replace_extension(".html");
    replay_file(invocation, *failure.file, page);
    std::error_code ignored;
    failure.page = std::filesystem::exists(page, ignored) ? std::optional(page) : std::nullopt;
  } catch (const InputError& error) {
    invocation.console.warn(error.what());
  }
}

int publish(const Invocation& invocation, Report& report, const std::optional<std::string>& story) {
  const Arguments& arguments = invocation.arguments;
  const bool has_new_files = arguments.command == Command::run || arguments.command == Command::check;
  for (Failure& failure : has_new_files ? report.failures : std::span<Failure>{}) {
    add_story_page(invocation, failure);
  }
  Outputs outputs(invocation.console);
  if (arguments.junit) {
    outputs.write(*arguments.junit, junit_of(report.scope.subject, test_cases_of(invocation, report, story)));
  }
  return outputs.exit_status(report.exit_status());
}

}  // namespace weir::cli
