#include "setup_from_files.hpp"

#include <fmt/format.h>

#include <weir/errors.hpp>

#include "config_file.hpp"

namespace weir::cli {

RealSetup::RealSetup(const Protocol& protocol, Scenario base, const Arguments& arguments)
    : protocol_(&protocol), base_(std::move(base)), request_{{}, base_.settings, arguments.harmless} {
  if (protocol.importer == nullptr) {
    throw InputError(fmt::format("{} has no settings files of its own for --config to read", protocol.name));
  }
  std::ranges::transform(arguments.configs, std::back_inserter(request_.files), read_config);
  request_.overrides.insert(arguments.hints.begin(), arguments.hints.end());
  for (const auto& [key, value] : base_.fixed ? fixes_for(protocol, base_.bug) : Assignments{}) {
    request_.overrides.try_emplace(std::string(key), Sourced{std::string(value), "--fixed"});
  }
  imported_ = importer().import(protocol, request_);
}

Scenario RealSetup::scenario() const {
  Scenario scenario = base_;
  scenario.settings = imported_.settings;
  scenario.doubts = imported_.doubts;
  scenario.workload = importer().workload;
  if (!request_.files.empty()) {
    scenario.demanded = {"no-loss", "stored-once", "stream-order"};
  }
  return scenario;
}

RealSetup RealSetup::with(const std::map<std::string, Sourced>& overrides) const {
  RealSetup changed = *this;
  for (const auto& [key, value] : overrides) {
    changed.request_.overrides[key] = value;
  }
  changed.imported_ = importer().import(*protocol_, changed.request_);
  return changed;
}

RealSetup RealSetup::with_every_fix() const {
  std::map<std::string, Sourced> fixes;
  for (const auto& [key, value] : protocol_->fixes) {
    fixes.try_emplace(std::string(key), Sourced{std::string(value), "--fixed"});
  }
  return with(fixes);
}

void RealSetup::tell(const Console& console) const {
  for (const Doubt& doubt : imported_.doubts) {
    // The verdict names the others, if their faults are injected.
    if (doubt.faults.empty()) {
      console.warn("warning: " + doubt.sentence + ".");
    }
  }
  for (const std::string& warning : imported_.warnings) {
    console.warn("warning: " + warning);
  }
  for (const std::string& note : imported_.notes) {
    console.warn("note: " + note);
  }
}

}  // namespace weir::cli
