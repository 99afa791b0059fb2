#pragma once

#include <weir/formats/document.hpp>

namespace weir::tools {

constexpr std::uint64_t scenario_version = 1;

Scenario read_scenario(const Entry& table);
std::map<std::string, Sourced> read_settings(const Entry& table);

/// As the TOML tables `section`, `section.settings` and so on.
std::string scenario_text(const Scenario& scenario, std::string_view section);

/// Refuses a version that a later Weir wrote.
void require_version(const Entry& version, std::uint64_t newest);

/// What `overrides` says wins.
Scenario overlay(Scenario base, const Scenario& overrides);

// What a timeline's faults and a failure file's have in common.
constexpr auto directions = std::to_array<std::string_view>({"both", "outbound", "inbound"});
FaultKind read_timed_kind(const Sourced& name);
/// Takes the field if it is a clock's speed or a partition's direction.
void read_manner(const Entry& field, Fault& fault);

}  // namespace weir::tools
