// The parts from which protocol.cpp puts Pulsar together.
#pragma once

#include <weir/common/assembly.hpp>
#include "options.hpp"

namespace weir::pulsar {

std::vector<Setting> settings();
void reconcile(Draft& draft);
/// Throws InputError for settings that Pulsar refuses, or that the model cannot run.
void validate(const Options& option);

const Catalogue<Bugs>& catalogue();

/// The catalogue's bugs are part of them.
Options options_of(const Setup& setup);

// Whether the settings leave room for a bug that is still open, or for a policy that loses messages.
bool counts_replaced_acks(const Options& option);
bool collects_fences_soon(const Options& option);
bool races_redelivery(const Options& option);
bool deletes_dead_letters(const Options& option);
std::vector<OpenBug> open_bugs();

/// By name, for each client that has values of its own.
using ClientOptions = std::map<std::string_view, Options>;

System deploy(const Options& option, const ClientOptions& clients);
void add_promises(System& system, const Options& option);

}  // namespace weir::pulsar
