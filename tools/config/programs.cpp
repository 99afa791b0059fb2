#include "programs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <weir/detail/spelling.hpp>
#include <weir/detail/wire.hpp>
#include <weir/errors.hpp>
#include <weir/formats/text.hpp>

namespace weir::tools {
namespace {

const Protocol& served_form_of(const Protocols& protocols, const Sourced& name) {
  std::vector<std::string_view> served;
  for (const Protocol* protocol : protocols) {
    if (protocol->wire != nullptr &&
        (name.text == protocol->name || name.text == served.emplace_back(protocol->wire->serves))) {
      return *protocol;
    }
  }
  find_protocol(protocols, name);
  detail::refuse(name.where, fmt::format("{} cannot have real programs as its clients; {}", name.text,
                                         served.empty() ? "this program has no wire protocol"
                                                        : fmt::format("{} can", fmt::join(served, ", "))));
}

void require_leave_to_start(const std::vector<Program>& programs, const std::string& file) {
  std::string commands;
  for (const Program& program : programs) {
    std::vector<std::string> words;
    std::ranges::transform(program.command, std::back_inserter(words), shell_word);
    commands += fmt::format("\n  {}", detail::printable(fmt::format("{}", fmt::join(words, " "))));
  }
  throw InputError(fmt::format("{} would start these programs; if you trust it, add --allow-programs{}",
                               detail::printable(file), commands));
}

// The only sign of such a slip would be a program that never connects.
void refuse_misspelt_words(const Program& program) {
  for (const std::string& word : program.command) {
    for (const std::string_view known : {"{address}", "{topic}"}) {
      if (word.starts_with('{') && word.ends_with('}') && word != known &&
          detail::spelling_distance(word, known) <= 1) {
        detail::refuse(program.where, fmt::format("{} stands for nothing; did you mean {}?", word, known));
      }
    }
  }
}

void require_path(const Sourced& field) {
  if (("." + field.text + ".").find("..") != std::string::npos) {
    detail::refuse(field.where, fmt::format("'{}' is not the path of a field, such as order.id", field.text));
  }
}

void count_programs(Scenario& scenario, const Scenario& flags, const detail::WireProtocol& wire) {
  std::map<std::string_view, std::uint32_t> counts{{"producer", 0}, {"program", 0}};
  if (wire.has_consumers) {
    counts["consumer"] = 0;
  }
  for (const Program& program : scenario.programs) {
    if (!counts.contains(program.role_name())) {
      detail::refuse(program.where, "this protocol has no consumers; --table-out gives what a reader would get");
    }
    refuse_misspelt_words(program);
    counts[program.role_name()] += program.count;
  }
  for (const auto& [role, count] : counts) {
    const std::string setting = fmt::format("{}s", role);
    if (flags.settings.contains(setting)) {
      detail::refuse("--set", fmt::format("{} follows from the commands that are given", setting));
    }
    scenario.settings[setting] = {std::to_string(count), fmt::format("--{}", role)};
  }
}

void pin_time(Scenario& scenario, const ScenarioOptions& options, const Protocol& protocol) {
  if (options.overrides.settings.contains("virtual_time")) {
    detail::refuse("--set", "virtual_time follows from the command");
  }
  const bool is_virtual = options.hosting == Hosting::virtual_time;
  scenario.settings["virtual_time"] = {is_virtual ? "true" : "false", {}};
  // A run in real time is often the only one, so it gets the usual workload.
  for (const Setting& setting : protocol.settings) {
    const bool is_of_workload =
        setting.name == "records" || setting.name == "ingest_interval_us" || setting.name == "network.latency_us";
    if (is_of_workload && !is_virtual) {
      scenario.settings.try_emplace(std::string(setting.name), Sourced{setting.text(setting.usual), {}});
    }
  }
}

}  // namespace

Scenario with_programs(const Protocols& protocols, Scenario scenario, const ScenarioOptions& options) {
  const Protocol& protocol = served_form_of(protocols, scenario.protocol);
  scenario.protocol.text = protocol.name;
  scenario.is_served = true;
  if (!scenario.programs.empty() && options.overrides.programs.empty() && !options.allows_programs) {
    require_leave_to_start(scenario.programs, options.target);
  }
  if (scenario.id_field) {
    require_path(*scenario.id_field);
  }
  count_programs(scenario, options.overrides, *protocol.wire);
  pin_time(scenario, options, protocol);
  return scenario;
}

}  // namespace weir::tools
