#include <weir/formats/failure_file.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <charconv>
#include <weir/detail/spelling.hpp>

#include <weir/formats/quantities.hpp>
#include <weir/formats/recording.hpp>
#include <weir/formats/scenario_file.hpp>

namespace weir::tools {
namespace {

constexpr std::string_view format_name = "weir-failure";
constexpr auto drawn_words = std::to_array<std::string_view>({"never", "after-healing", "always"});
constexpr std::uint64_t any_word = std::numeric_limits<std::uint32_t>::max();
constexpr std::uint64_t longest_time_us = 10'000'000'000'000'000;  // Sums of such times stay far from overflow.

std::string fault_text(const Fault& fault, Names names) {
  std::vector<std::string> nodes;
  nodes.reserve(fault.nodes.size());
  for (const ActorId node : fault.nodes) {
    nodes.push_back(toml_string(node.text(names)));
  }
  const Fault plain;
  const std::string lasts = fault.lasts != plain.lasts ? fmt::format(", lasts_us = {}", fault.lasts.count()) : "";
  if (!fault.point.empty()) {
    return fmt::format("  {{ at_us = {}, point = {}, pick = {}{} }},\n", fault.at.count(), toml_string(fault.point),
                       fault.pick, lasts);
  }
  std::string text = fmt::format("  {{ at_us = {}, kind = \"{}\", nodes = [{}]", fault.at.count(), name_of(fault.kind),
                                 fmt::join(nodes, ", "));
  text += lasts;
  text += fault.shift > plain.shift ? fmt::format(", ahead_us = {}", fault.shift.count()) : "";
  text += fault.shift < plain.shift ? fmt::format(", back_us = {}", -fault.shift.count()) : "";
  text += fault.speed_percent != plain.speed_percent ? fmt::format(", speed_percent = {}", fault.speed_percent) : "";
  text += fault.pick != plain.pick ? fmt::format(", pick = {}", fault.pick) : "";
  if (fault.direction != plain.direction) {
    text += fmt::format(", direction = \"{}\"", directions.at(static_cast<std::size_t>(fault.direction)));
  }
  return text + " },\n";
}

std::string run_text(const TimedRun& run, Names names) {
  std::string text = fmt::format("[simulation]\nseed = \"{}\"\ndigest = \"{}\"\nheal_at_us = {}\n", run.seed,
                                 digest_text(run.digest), run.script.heal_at.count());
  text += run.is_explored ? "explored = true\n" : "";
  text += run.origin() != run.seed ? fmt::format("found_at = \"{}\"\n", run.origin()) : "";
  if (run.script.drawn != Drawn::never) {
    text += fmt::format("drawn = \"{}\"\ndrawn_from = \"{}\"\n",
                        drawn_words.at(static_cast<std::size_t>(run.script.drawn)), run.script.seed);
  }
  text += "faults = [\n";
  for (const Fault& fault : run.script.faults) {
    text += fault_text(fault, names);
  }
  text += "]\n# Component, purpose, subject, value. A decision that is absent is the benign one.\ndecisions = [\n";
  for (const auto& [key, value] : run.script.decisions) {
    text += fmt::format("  [{}, {}, {}, {}],\n", toml_string(key.component), toml_string(key.purpose),
                        toml_string(key.subject), value);
  }
  return text + fmt::format("]\ntrail = \"{:04x}\"\n", fmt::join(run.trail, ""));
}

std::string run_text(const Path& path, Names /*names*/) {
  std::string text = "[path]\n" + (path.loop_from ? fmt::format("loop_from = {}\n", *path.loop_from) : "");
  text += path.crash_from ? fmt::format("crash_from = {}\n", *path.crash_from) : "";
  text += "# Actor, action, choices.\nsteps = [\n";
  for (const Step& step : path.steps) {
    text += fmt::format("  [{}, {}, [{}]],\n", toml_string(step.actor), toml_string(step.action),
                        fmt::join(step.choices, ", "));
  }
  return text + "]\n";
}

Duration time_in(const Entry& entry) { return Duration(entry.number(0, longest_time_us)); }

std::uint32_t word_in(const Entry& entry) { return static_cast<std::uint32_t>(entry.number(0, any_word)); }

const std::vector<Entry>& row(const Entry& entry, std::size_t columns) {
  if (entry.list().size() != columns) {
    detail::refuse(entry.value.where, fmt::format("each row of '{}' has {} values", entry.key, columns));
  }
  return entry.list();
}

Fault read_fault(const Entry& entry, const System& system) {
  if (const Entry* const point = entry.find("point")) {
    entry.allow_only({"at_us", "point", "pick", "lasts_us"});
    const Entry* const lasts = entry.find("lasts_us");
    return {.at = time_in(entry.at("at_us")),
            .lasts = lasts != nullptr ? time_in(*lasts) : Fault{}.lasts,
            .pick = word_in(entry.at("pick")),
            .point = point->scalar().text};
  }
  entry.allow_only({"at_us", "kind", "nodes", "lasts_us", "ahead_us", "back_us", "speed_percent", "pick", "direction"});
  Fault fault{.kind = read_timed_kind(entry.at("kind").scalar())};
  fault.at = time_in(entry.at("at_us"));
  // A node that has gone, as when --set takes a client away, only makes the run diverge.
  for (const Sourced& name : entry.at("nodes").names()) {
    if (const ActorId actor = system.find(name.text)) {
      fault.nodes.push_back(system.node_of(actor));
    }
  }
  for (const Entry& field : entry.table()) {
    if (field.key == "lasts_us") {
      fault.lasts = time_in(field);
    } else if (field.key == "ahead_us" || (field.key == "back_us" && fault.kind == FaultKind::clock)) {
      fault.shift = field.key == "ahead_us" ? time_in(field) : -time_in(field);
    } else if (field.key == "pick") {
      fault.pick = word_in(field);
    }
    read_manner(field, fault);
  }
  return fault;
}

template <class Integer>
Integer hexadecimal(const std::string& digits, const std::string& where, const std::string& complaint) {
  Integer number = 0;
  const char* const end = digits.data() + digits.size();
  if (const auto parsed = std::from_chars(digits.data(), end, number, 16);
      parsed.ec != std::errc{} || parsed.ptr != end) {
    detail::refuse(where, complaint);
  }
  return number;
}

TimedRun read_timed_run(const Entry& table, const System& system) {
  table.allow_only({"seed", "explored", "found_at", "digest", "heal_at_us", "drawn", "drawn_from", "faults",
                    "decisions", "trail", "inputs"});
  TimedRun run{.seed = table.at("seed").number(0, std::numeric_limits<std::uint64_t>::max())};
  run.is_explored = table.find("explored") != nullptr && table.at("explored").flag();
  if (const Entry* const found_at = table.find("found_at")) {
    run.found_at = found_at->number(0, std::numeric_limits<std::uint64_t>::max());
  }
  const Sourced& digest = table.at("digest").scalar();
  run.digest = hexadecimal<std::uint64_t>(digest.text, digest.where, "'digest' must be 16 hexadecimal digits");
  if (const Entry* const trail = table.find("trail")) {
    constexpr std::size_t digits = 4;
    const Sourced& hashes = trail->scalar();
    for (std::size_t at = 0; at < hashes.text.size(); at += digits) {
      run.trail.push_back(
          hexadecimal<std::uint16_t>(hashes.text.substr(at, digits), hashes.where, "'trail' must be hexadecimal"));
    }
  }
  run.script.heal_at = time_in(table.at("heal_at_us"));
  if (const Entry* const drawn = table.find("drawn")) {
    run.script.drawn = static_cast<Drawn>(&detail::find_named(drawn_words, drawn->scalar(), "value", std::identity{}) -
                                          drawn_words.data());
    run.script.seed = table.at("drawn_from").number(0, std::numeric_limits<std::uint64_t>::max());
  }
  for (const Entry& fault : table.at("faults").list()) {
    run.script.faults.push_back(read_fault(fault, system));
  }
  for (const Entry& decision : table.at("decisions").list()) {
    const std::vector<Entry>& cells = row(decision, 4);
    run.script.decisions[{cells[0].scalar().text, cells[1].scalar().text, cells[2].scalar().text}] = word_in(cells[3]);
  }
  return run;
}

Path read_path(const Entry& table) {
  table.allow_only({"loop_from", "crash_from", "steps"});
  Path path;
  for (const Entry& entry : table.at("steps").list()) {
    const std::vector<Entry>& cells = row(entry, 3);
    Step& step = path.steps.emplace_back(Step{cells[0].scalar().text, cells[1].scalar().text, {}});
    std::ranges::transform(cells[2].list(), std::back_inserter(step.choices), word_in);
  }
  if (const Entry* const loop = table.find("loop_from")) {
    path.loop_from = loop->number(0, path.steps.size());
  }
  if (const Entry* const crash = table.find("crash_from")) {
    path.crash_from = crash->number(0, path.steps.size());
  }
  return path;
}

}  // namespace

bool is_failure_file(const Entry& document) { return document.find("format") != nullptr; }

Driver driver_of(const Entry& document) {
  return document.find("path") != nullptr ? Driver::checker : Driver::simulator;
}

Scenario read_stored_scenario(const Entry& document) {
  if (const Sourced& format = document.at("format").scalar(); format.text != format_name) {
    detail::refuse(format.where, fmt::format("the format is '{}', not '{}'", format.text, format_name));
  }
  require_version(document.at("version"), failure_version);
  document.allow_only({"format", "version", "violation", "scenario", "simulation", "path", "cause", "end"});
  if (document.find("end") == nullptr) {
    detail::refuse(document.end, "the file is cut short: it lacks its last line, [end]");
  }
  Scenario scenario = read_scenario(document.at("scenario"));
  scenario.insists_on_faults = false;
  return scenario;
}

std::optional<Violation> read_stored_violation(const Entry& document) {
  const Entry* const violation = document.find("violation");
  if (violation == nullptr) {
    return std::nullopt;
  }
  violation->allow_only({"property", "sentence", "record"});
  return Violation{violation->at("property").scalar().text, violation->at("sentence").scalar().text};
}

std::string read_stored_record(const Entry& document) {
  const Entry* const violation = document.find("violation");
  const Entry* const record = violation != nullptr ? violation->find("record") : nullptr;
  return record != nullptr ? detail::printable(record->scalar().text) : "";
}

bool is_of_a_served_run(const Entry& document) {
  const Entry* const simulation = document.find("simulation");
  return simulation != nullptr && simulation->find("inputs") != nullptr;
}

StoredRun read_stored_run(const Entry& document, const Protocol& protocol, const System& system) {
  StoredRun stored{read_stored_scenario(document), read_stored_violation(document)};
  if (driver_of(document) == Driver::checker) {
    stored.run = read_path(document.at("path"));
    return stored;
  }
  const Entry& simulation = document.at("simulation");
  TimedRun run = read_timed_run(simulation, system);
  if (protocol.wire != nullptr) {
    run.inputs = std::make_shared<Recording>(read_recording(simulation.at("inputs"), *protocol.wire, system));
  }
  stored.run = std::move(run);
  return stored;
}

std::string stored_text(const StoredRun& stored, const Protocol& protocol, Names names) {
  std::string text =
      fmt::format("# One run, for `weir replay`.\nformat = \"{}\"\nversion = {}\n\n", format_name, failure_version);
  if (stored.violation) {
    text += fmt::format("[violation]\nproperty = {}\nsentence = {}\n{}\n", toml_string(stored.violation->property),
                        toml_string(stored.violation->sentence),
                        stored.record.empty() ? "" : fmt::format("record = {}\n", toml_string(stored.record)));
  }
  text += scenario_text(stored.scenario, "scenario") + "\n";
  text += std::visit([&](const auto& run) { return run_text(run, names); }, stored.run);
  if (const auto* const timed = std::get_if<TimedRun>(&stored.run); timed != nullptr && timed->inputs) {
    text += recording_text(*timed->inputs, *protocol.wire, names);
  }
  return text + (stored.cause ? "\n" + cause_text(*stored.cause) : "") + "\n[end]\n";
}

std::string file_name(const StoredRun& stored, std::string_view text) {
  const auto* const timed = std::get_if<TimedRun>(&stored.run);
  const auto* const path = std::get_if<Path>(&stored.run);
  const char* const unbroken =
      (path != nullptr && path->crash_from) || (timed != nullptr && timed->is_explored) ? "crash" : "witness";
  const std::string broken = stored.violation ? stored.violation->property : unbroken;
  const std::string cause = stored.scenario.bug ? stored.scenario.bug->text : broken;
  std::string origin = "check";
  if (timed != nullptr) {
    origin = timed->is_explored ? "explored" : fmt::format("seed{}", timed->origin());
  }
  // The hash keeps different scenarios with one seed apart.
  std::string name = fmt::format("{}-{}-{}-{:04x}", stored.scenario.protocol.text, cause, origin,
                                 static_cast<std::uint16_t>(detail::hash_text(text)));
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return name + ".toml";
}

}  // namespace weir::tools
