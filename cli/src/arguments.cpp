#include "arguments.hpp"

#include <CLI/CLI.hpp>
#include <thread>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>

#include "help_examples.hpp"
#include "quantities.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace weir::cli {
namespace {

constexpr std::uint64_t max_jobs = 1024;
constexpr std::uint64_t any_number = std::numeric_limits<std::uint64_t>::max();

constexpr auto hint_flags = std::to_array<std::array<const char*, 3>>({
    {"--client", "NAME", "With --config: java, spring or librdkafka"},
    {"--client-version", "X.Y", "Take that client's defaults and known bugs (default: the newest)"},
    {"--broker-version", "X.Y", "The same for the brokers"},
    {"--commit-style", "STYLE", "With --config: auto, after, before, transaction or threads; individual or cumulative"},
    {"--topic", "NAME", "With --config: which of the topics described"},
    {"--profile", "A,B", "With --config: Spring's active profiles"},
});

// A container or a batch job is often given fewer cores than the machine has.
unsigned usable_cores() {
#ifdef __linux__
  if (cpu_set_t cores; sched_getaffinity(0, sizeof cores, &cores) == 0) {
    return static_cast<unsigned>(CPU_COUNT(&cores));
  }
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

/// Each use of the flag takes one value, and the last one wins unless `take` collects them.
void add_flag_with_value(CLI::App& command, const std::string& flag, const std::string& value_name,
                         const std::string& help, const std::function<void(const Sourced&)>& take) {
  const auto take_each = [flag, take](const std::vector<std::string>& values) {
    for (const std::string& value : values) {
      take({value, flag});
    }
  };
  command.add_option_function<std::vector<std::string>>(flag, take_each, help)
      ->allow_extra_args(false)
      ->option_text(value_name);
}

void add_list_flag(CLI::App& command, const std::string& flag, const std::string& value_name, const std::string& help,
                   std::vector<Sourced>& list) {
  add_flag_with_value(command, flag, value_name, help,
                      [&list](const Sourced& text) { std::ranges::move(split_list(text), std::back_inserter(list)); });
}

void add_list_flag(CLI::App& command, const std::string& flag, const std::string& value_name, const std::string& help,
                   std::optional<std::vector<Sourced>>& list) {
  add_flag_with_value(command, flag, value_name, help, [&list](const Sourced& text) {
    std::ranges::move(split_list(text), std::back_inserter(list ? *list : list.emplace()));
  });
}

void add_file_flag(CLI::App& command, const char* flag, const char* help, std::optional<std::filesystem::path>& file) {
  add_flag_with_value(command, flag, "FILE", help, [&file](const Sourced& text) { file = text.text; });
}

void add_limit(Scenario& scenario, const Sourced& text) {
  const auto [fault, value] = split_assignment(text, "FAULT=COUNT or FAULT=COUNT@NODE");
  const std::size_t at = value.text.find('@');
  FaultLimit& limit = scenario.limits[fault] = {parse_budget({value.text.substr(0, at), text.where}), {}, text.where};
  if (at != std::string::npos) {
    for (const Sourced& node : split_list({value.text.substr(at + 1), text.where})) {
      limit.targets.push_back(node.text);
    }
  }
}

void add_config_flags(CLI::App& command, Arguments& arguments) {
  add_flag_with_value(command, "--config", "[ROLE=]FILE", "Pin settings from the real system's own file; repeatable",
                      [&](const Sourced& file) { arguments.configs.push_back(file.text); });
  for (const auto& [flag, value_name, help] : hint_flags) {
    add_flag_with_value(command, flag, value_name, help,
                        [&](const Sourced& text) { arguments.hints[text.where] = text; });
  }
  add_list_flag(command, "--harmless", "KEY,KEY",
                "With --config: these keys cannot affect delivery; * stands for any text", arguments.harmless);
}

void add_report_flags(CLI::App& command, Arguments& arguments) {
  command.add_flag("--json", arguments.json, "Write one JSON value and nothing else");
  command.add_flag("--verbose", arguments.verbose, "Also print the tables of properties, faults, probes and metrics");
  add_file_flag(command, "--junit", "Also write the verdicts as JUnit XML", arguments.junit);
}

void add_scenario_flags(CLI::App& command, Arguments& arguments) {
  Scenario& scenario = arguments.overrides;
  add_flag_with_value(command, "--set", "KEY=VALUE", "Pin a setting; repeatable", [&](const Sourced& text) {
    const auto [key, value] = split_assignment(text, "KEY=VALUE");
    scenario.settings[key] = value;
  });
  add_list_flag(command, "--faults", "A,B", "Allow only these faults; also 'none' and 'default'", scenario.faults);
  add_flag_with_value(command, "--limit", "FAULT=N[@NODE]", "At most N of a fault in a run; for check, its budget",
                      [&](const Sourced& text) { add_limit(scenario, text); });
  add_list_flag(command, "--property", "NAME", "Check only this, promised or not; repeatable", scenario.properties);
  add_flag_with_value(command, "--bug", "NAME", "Use a known bug's scenario",
                      [&](const Sourced& name) { scenario.bug = name; });
  command.add_flag("--fixed", scenario.fixed, "The bug's scenario with its fix; without --bug, every known fix");
  add_config_flags(command, arguments);
  add_report_flags(command, arguments);
}

void add_pace_flags(CLI::App& command, Arguments& arguments) {
  add_flag_with_value(command, "--stall", "10s", "How long a handler may take before it counts as hung",
                      [&](const Sourced& text) { arguments.stall = parse_time(text); });
  add_flag_with_value(command, "--time", "30s", "A cap on wall-clock time",
                      [&](const Sourced& text) { arguments.time = parse_time(text); });
  add_flag_with_value(command, "--jobs", "N", "Threads (default: all cores)", [&](const Sourced& text) {
    arguments.jobs = static_cast<unsigned>(parse_number(text, 1, max_jobs));
  });
}

void add_search_flags(CLI::App& command, Arguments& arguments) {
  command.add_option("TARGET", arguments.target, "A protocol or a TOML scenario file")->required();
  add_scenario_flags(command, arguments);
  add_pace_flags(command, arguments);
  add_flag_with_value(command, "--out", "DIR", "Where failure files go (default: weir-out)",
                      [&](const Sourced& text) { arguments.out = text.text; });
}

void add_seed_flags(CLI::App& command, Arguments& arguments, const std::string& help) {
  add_flag_with_value(command, "--seed", "N", help, [&](const Sourced& text) { arguments.seed = parse_seed(text); });
  command.add_flag("--defaults", arguments.overrides.defaults,
                   "Open settings take their defaults instead of varying by seed");
}

void add_trace_flags(CLI::App& replay, Arguments& arguments) {
  replay.add_flag("--all", arguments.whole_trace, "Show every step, not only the story");
  add_list_flag(replay, "--actor", "A,B", "Every step of these actors", arguments.actors);
  add_flag_with_value(replay, "--record", "RECORD", "Every step that names this record, such as 'client-0/0.0[3]'",
                      [&](const Sourced& text) { arguments.record = text.text; });
  add_flag_with_value(replay, "--from", "1.5s", "Every step from this simulated time",
                      [&](const Sourced& text) { arguments.from = parse_simulated_time(text); });
  add_flag_with_value(replay, "--until", "2s", "Every step until this one",
                      [&](const Sourced& text) { arguments.until = parse_simulated_time(text); });
  add_file_flag(replay, "--html", "Write a page to step through", arguments.html);
  add_file_flag(replay, "--mermaid", "Write the steps shown as a Mermaid diagram", arguments.mermaid);
  add_file_flag(replay, "--jsonl", "Write the trace as JSON Lines", arguments.json_lines);
  add_file_flag(replay, "--history", "Write the facts, for weir verify", arguments.history);
  add_file_flag(replay, "--perfetto", "Write the trace as Chrome trace JSON", arguments.perfetto);
  add_flag_with_value(replay, "--break-at", "STEP", "Stop in gdb just before this handler, such as 12 or 12.1",
                      [&](const Sourced& text) {
                        const auto number = [&](const std::string& digits) {
                          return static_cast<std::uint32_t>(
                              parse_number({digits, text.where}, 0, std::numeric_limits<std::uint32_t>::max()));
                        };
                        const std::size_t dot = text.text.find('.');
                        arguments.break_at = {number(text.text.substr(0, dot)),
                                              dot == std::string::npos ? 0 : number(text.text.substr(dot + 1))};
                      });
}

void add_check_flags(CLI::App& check, Arguments& arguments) {
  Scenario& scenario = arguments.overrides;
  add_flag_with_value(check, "--timeouts", "N", "The budget for timeouts that fire early",
                      [&](const Sourced& text) { scenario.early_timeouts = parse_budget(text); });
  add_flag_with_value(check, "--queue-bound", "N", "Messages in flight, one way on one link",
                      [&](const Sourced& text) { scenario.queue_bound = parse_queue_bound(text); });
  add_flag_with_value(check, "--connection-bound", "N", "Connections open at once between two actors",
                      [&](const Sourced& text) { scenario.connection_bound = parse_connection_bound(text); });
  add_flag_with_value(check, "--late-links", "N", "Links that may keep messages waiting at once, or 'unlimited'",
                      [&](const Sourced& text) { scenario.late_links = parse_budget(text); });
  add_flag_with_value(check, "--max-memory", "2GB", "Stop at this much memory (default: 80% of what is free)",
                      [&](const Sourced& text) { arguments.max_memory_bytes = parse_bytes(text); });
  check.add_flag("--exact", arguments.exact, "Store whole states instead of fingerprints");
  check.add_flag("--symmetry", arguments.symmetry,
                 "Merge states that differ only by a swap of like actors (default: off)");
  check.add_flag_callback("--no-reduction", [&] { arguments.reduction = false; }, "Do not prune commuting steps");
  add_flag_with_value(check, "--witness", "PROBE", "Also write a shortest run that reaches this probe",
                      [&](const Sourced& probe) { arguments.witness = probe.text; });
  add_flag_with_value(check, "--dot", "FILE", "Also write a small state graph for Graphviz",
                      [&](const Sourced& file) { arguments.dot = file.text; });
}

void add_shrink_flag(CLI::App& command, Arguments& arguments) {
  add_flag_with_value(command, "--shrink", "5s", "The effort spent on shrinking a failure; 0 for none",
                      [&](const Sourced& text) {
                        arguments.shrink = text.text == "0" ? std::chrono::milliseconds{} : parse_time(text);
                      });
}

void add_shard_flag(CLI::App& command, Arguments& arguments) {
  add_flag_with_value(command, "--shard", "I/N",
                      "Only this slice of the seeds, from 0; or auto, under MPI, Slurm or Kubernetes",
                      [&](const Sourced& text) { arguments.shard = parse_shard(text); });
}

void add_run_flags(CLI::App& run, Arguments& arguments) {
  add_search_flags(run, arguments);
  add_seed_flags(run, arguments, "The first seed (default: 1), or a commit hash");
  add_flag_with_value(run, "--seeds", "COUNT", "How many seeds; with --time alone, as many as fit",
                      [&](const Sourced& text) { arguments.seeds = parse_number(text, 1, any_number); });
  add_shard_flag(run, arguments);
  run.add_flag("--keep-going", arguments.keep_going, "Go on after a failure, and group the failures by cause");
  add_shrink_flag(run, arguments);
}

void add_sweep_file_flags(CLI::App& command, Arguments& arguments) {
  add_file_flag(command, "--html", "Where the sweep's page goes (default: in --out)", arguments.html);
  add_file_flag(command, "--csv", "Where its table goes (default: in --out)", arguments.csv);
  add_file_flag(command, "--svg", "Also write its plots as one picture", arguments.svg);
}

void add_merge_flags(CLI::App& merge, Arguments& arguments) {
  merge.add_option("REPORT", arguments.reports, "The JSON report of each shard, in any order")->required();
  add_report_flags(merge, arguments);
  add_flag_with_value(merge, "--out", "DIR", "Where a sweep's files go (default: weir-out)",
                      [&](const Sourced& text) { arguments.out = text.text; });
  add_sweep_file_flags(merge, arguments);
}

void add_sweep_flags(CLI::App& sweep, Arguments& arguments) {
  add_flag_with_value(sweep, "--vary", "KEY=A,B", "A setting, or 'protocol', and its values; repeatable",
                      [&](const Sourced& text) { arguments.varied.push_back(text); });
  add_search_flags(sweep, arguments);
  add_list_flag(sweep, "--survive", "A,B", "Run each seed again under these faults, for the verdict alone",
                arguments.survive);
  add_list_flag(sweep, "--baseline", "KEY=VALUE", "What cells are compared with (default: the first)",
                arguments.baseline);
  add_list_flag(sweep, "--metric", "A,B", "The metrics to show; also ratio:NAME", arguments.metrics);
  add_seed_flags(sweep, arguments, "The first seed (default: 1), or a commit hash");
  add_flag_with_value(sweep, "--seeds", "COUNT", "How many seeds in each cell (default: 20)",
                      [&](const Sourced& text) { arguments.seeds = parse_number(text, 1, any_number); });
  add_shard_flag(sweep, arguments);
  add_shrink_flag(sweep, arguments);
  add_sweep_file_flags(sweep, arguments);
}

void add_audit_flags(CLI::App& audit, Arguments& arguments) {
  add_search_flags(audit, arguments);
  add_seed_flags(audit, arguments, "The first seed (default: 1), or a commit hash");
  add_flag_with_value(audit, "--seeds", "COUNT", "How many seeds in each cell (default: 6000)",
                      [&](const Sourced& text) { arguments.seeds = parse_number(text, 1, any_number); });
  add_shrink_flag(audit, arguments);
  add_file_flag(audit, "--html", "Where the page goes (default: in --out)", arguments.html);
}

void add_verify_flags(CLI::App& verify, Arguments& arguments) {
  verify
      .add_option("HISTORY", arguments.target, "Weir's JSON Lines, Jepsen's EDN or kcat's JSON; - for standard input")
      ->required();
  add_list_flag(verify, "--property", "NAME", "Judge only this, which must then be decided; repeatable",
                arguments.overrides.properties);
  add_flag_with_value(verify, "--format", "NAME", "weir, jepsen or kcat (default: from the text)",
                      [&](const Sourced& name) { arguments.format = name; });
  verify.add_flag("--ww-deps", arguments.ww_deps, "Jepsen: also follow write-write dependencies");
  verify.add_option("--id", arguments.id_field,
                    "kcat: what identifies a record: key, payload, payload.FIELD or headers.NAME");
  verify.add_option("--order-by", arguments.order_field, "kcat: the number that should rise (default: the id)");
  verify.add_option("--stream", arguments.stream_field, "kcat: what tells one producer's numbers from another's");
  add_report_flags(verify, arguments);
}

CLI::App& add_command(CLI::App& app, Arguments& arguments, Command command, const char* name, const char* help,
                      const char* examples) {
  return *app.add_subcommand(name, help)->footer(examples)->callback([&arguments, command] {
    arguments.command = command;
  });
}

// CLI11 only says that a word was unexpected. The nearest command or flag says more.
void refuse_unknown_words(const CLI::App& app, const std::vector<std::string>& words) {
  std::vector<std::string> known;
  const auto chosen = app.get_subcommands();
  const auto suggest = [&](std::string_view what, const std::string& word) {
    if (std::ranges::find(known, word) == known.end()) {
      detail::refuse_unknown(what, {word, {}}, {known.begin(), known.end()});
    }
  };
  if (chosen.empty()) {
    for (const CLI::App* command : app.get_subcommands({})) {
      known.push_back(command->get_name());
    }
    suggest("command", words[1]);
    return;
  }
  for (const CLI::Option* option : std::as_const(*chosen.front()).get_options()) {
    for (const std::string& name : option->get_lnames()) {
      known.push_back("--" + name);
    }
  }
  for (const std::string& word : chosen.front()->remaining()) {
    if (word.starts_with("--")) {
      suggest(chosen.front()->get_name() + " option", word.substr(0, word.find('=')));
    }
  }
}

std::vector<std::string> scenario_words_of(const CLI::App& command) {
  std::vector<std::string> words;
  for (const char* const flag :
       {"--set", "--faults", "--limit", "--property", "--bug", "--stall", "--fixed", "--defaults", "--config",
        "--client", "--client-version", "--broker-version", "--commit-style", "--topic", "--profile", "--harmless"}) {
    const CLI::Option& option = *command.get_option(flag);
    for (const std::string& value : option.results()) {
      words.emplace_back(flag);
      if (option.get_expected_min() > 0) {
        words.push_back(value);
      }
    }
  }
  return words;
}

}  // namespace

std::optional<Arguments> parse_arguments(const std::vector<std::string>& words, std::ostream& out) {
  Arguments arguments{.program = words.front(), .words = words, .jobs = usable_cores()};
  CLI::App app("Can this streaming protocol, with these settings, lose, repeat or reorder a record?", "weir");
  app.set_version_flag("--version", "weir " WEIR_VERSION);
  app.require_subcommand(1)->footer(overview)->get_formatter()->column_width(28);

  CLI::App& run = add_command(app, arguments, Command::run, "run", "Simulate many seeds", run_examples);
  add_run_flags(run, arguments);

  CLI::App& check =
      add_command(app, arguments, Command::check, "check", "Search every interleaving within bounds", check_examples);
  add_search_flags(check, arguments);
  add_check_flags(check, arguments);

  CLI::App& replay =
      add_command(app, arguments, Command::replay, "replay", "Tell the story of one run", replay_examples);
  replay
      .add_option("FILE", arguments.target,
                  "A failure file, or a folder of them; or a protocol or scenario, with --seed")
      ->required();
  add_scenario_flags(replay, arguments);
  add_seed_flags(replay, arguments, "The seed of the run");
  add_trace_flags(replay, arguments);
  add_flag_with_value(replay, "--seeds", "COUNT", "How many runs to try when a file's scenario is searched again",
                      [&](const Sourced& text) { arguments.seeds = parse_number(text, 1, any_number); });
  add_pace_flags(replay, arguments);

  add_sweep_flags(add_command(app, arguments, Command::sweep, "sweep", "Compare designs or settings", sweep_examples),
                  arguments);

  add_audit_flags(add_command(app, arguments, Command::audit, "audit", "Which guarantees do these real settings give?",
                              audit_examples),
                  arguments);

  add_verify_flags(add_command(app, arguments, Command::verify, "verify", "Judge a history recorded from a real system",
                               verify_examples),
                   arguments);

  add_merge_flags(add_command(app, arguments, Command::merge, "merge", "Join the reports of shards", merge_examples),
                  arguments);

  CLI::App& list = add_command(app, arguments, Command::list, "list", "Show what there is", list_examples);
  list.add_option("WHAT", arguments.target, "protocols, properties, bugs, faults, probes or settings")->required();
  list.add_option("PROTOCOL", arguments.protocol, "Needed for settings and probes");
  list.add_flag("--json", arguments.json, "Write one JSON value and nothing else");

  if (words.size() == 1) {
    throw InputError("a command is needed\n\n" + app.help());
  }
  try {
    app.parse(std::vector<std::string>(words.rbegin(), std::prev(words.rend())));
  } catch (const CLI::Success& request) {
    app.exit(request, out);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    refuse_unknown_words(app, words);
    throw InputError(std::string(error.what()) + "; see --help");
  }
  arguments.scenario_words = scenario_words_of(run);
  return arguments;
}

}  // namespace weir::cli
