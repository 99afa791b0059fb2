#include <weir/formats/scope.hpp>

#include <fmt/format.h>

namespace weir::tools {

Scope Scope::of(const Experiment& experiment) {
  const Protocol& protocol = experiment.protocol();
  const Bug* const bug = experiment.bug();
  Scope scope{.protocol = std::string(protocol.name),
              .subject = bug == nullptr
                             ? std::string(protocol.name)
                             : fmt::format("{} with {} {}", protocol.name,
                                           experiment.scenario().fixed ? "the fix of" : "the bug", bug->name),
              .assumptions = experiment.assumptions(),
              .named_properties = {experiment.properties().begin(), experiment.properties().end()},
              .properties_left_out = experiment.properties_left_out(),
              .faults_left_out = experiment.faults_left_out()};
  for (const Probe* probe : protocol.probes) {
    scope.probes.push_back({std::string(probe->name()), probe->index()});
  }
  for (const FaultRule& rule : experiment.rules()) {
    scope.faults.push_back({std::string(rule.fault->name), rule.allowed});
  }
  return scope;
}

}  // namespace weir::tools
