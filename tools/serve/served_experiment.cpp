#include "served_experiment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <weir/detail/spelling.hpp>
#include <weir/detail/wire.hpp>
#include <weir/errors.hpp>
#include <weir/formats/failure_file.hpp>
#include <weir/formats/text.hpp>

namespace weir::tools {
namespace {

/// Real time never repeats exactly, so one run that holds says little of a fix.
constexpr std::uint64_t seeds_to_confirm_a_fix = 3;

const Protocol& served_form_of(const Protocols& protocols, const Sourced& name) {
  std::vector<std::string_view> served;
  for (const Protocol* protocol : protocols) {
    if (protocol->wire != nullptr &&
        (name.text == protocol->name || name.text == served.emplace_back(protocol->wire->serves))) {
      return *protocol;
    }
  }
  find_protocol(protocols, name);
  detail::refuse(name.where, fmt::format("{} cannot be served; {}", name.text,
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

void count_programs(Scenario& scenario, const ServeRequest& request, const detail::WireProtocol& wire) {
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
    if (request.scenario.overrides.settings.contains(setting)) {
      detail::refuse("--set", fmt::format("{} follows from the commands that are given", setting));
    }
    scenario.settings[setting] = {std::to_string(count), fmt::format("--{}", role)};
  }
}

void refuse_unfit_flags(const ServeRequest& request, const detail::WireProtocol& wire) {
  if (request.uses_tls && !wire.is_http) {
    detail::refuse("--tls", fmt::format("Weir serves {} only in plain text", wire.serves));
  }
  if (request.table_out && wire.has_consumers) {
    detail::refuse("--table-out", fmt::format("{} has no table; read the topic with a --consumer", wire.serves));
  }
}

}  // namespace

Experiment served_experiment(ServeRequest& request) {
  const Protocols& protocols = request.search.protocols;
  const std::optional<Entry> document = read_target(protocols, request.scenario.target);
  Scenario scenario = scenario_without_config(protocols, request.scenario, document);
  const Protocol& protocol = served_form_of(protocols, scenario.protocol);
  scenario.protocol.text = protocol.name;
  scenario.is_served = true;
  if (!scenario.programs.empty() && request.scenario.overrides.programs.empty() && !request.allows_programs) {
    require_leave_to_start(scenario.programs, request.scenario.target);
  }
  if (scenario.programs.empty() && request.seeds > 1) {
    throw InputError("--seeds needs programs to start again; without any, give one --seed");
  }
  if (document && is_of_a_served_run(*document) && !scenario.programs.empty()) {
    request.seed = request.seed.value_or(
        document->at("simulation").at("seed").number(0, std::numeric_limits<std::uint64_t>::max()));
    request.seeds = request.seeds.value_or(seeds_to_confirm_a_fix);
  }
  if (scenario.id_field) {
    require_path(*scenario.id_field);
  }
  refuse_unfit_flags(request, *protocol.wire);
  scenario = with_config(protocols, std::move(scenario), request.scenario.config, request.search.notices);
  count_programs(scenario, request, *protocol.wire);
  return experiment_of(protocols, std::move(scenario), Driver::simulator);
}

}  // namespace weir::tools
