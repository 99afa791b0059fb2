#include "served_experiment.hpp"

#include <fmt/format.h>

#include <weir/detail/spelling.hpp>
#include <weir/detail/wire.hpp>
#include <weir/errors.hpp>
#include <weir/formats/failure_file.hpp>

namespace weir::tools {
namespace {

/// Real time never repeats exactly, so one run that holds says little of a fix.
constexpr std::uint64_t seeds_to_confirm_a_fix = 3;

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
  request.scenario.hosting = Hosting::real_time;
  const std::optional<Entry> document = read_target(protocols, request.scenario.target);
  Scenario scenario = scenario_without_config(protocols, request.scenario, document);
  if (scenario.programs.empty() && request.seeds > 1) {
    throw InputError("--seeds needs programs to start again; without any, give one --seed");
  }
  if (document && is_of_a_served_run(*document) && !scenario.programs.empty()) {
    request.seed = request.seed.value_or(
        document->at("simulation").at("seed").number(0, std::numeric_limits<std::uint64_t>::max()));
    request.seeds = request.seeds.value_or(seeds_to_confirm_a_fix);
  }
  refuse_unfit_flags(request, *find_protocol(protocols, scenario.protocol).wire);
  scenario = with_config(protocols, std::move(scenario), request.scenario.config, request.search.notices);
  return experiment_of(protocols, std::move(scenario), Driver::simulator);
}

}  // namespace weir::tools
