#pragma once

#include <weir/system.hpp>

namespace weir::detail {

/// More calls than this in one step are taken for an endless loop.
constexpr std::size_t max_calls_per_step = 50'000'000;

Violation failed_assertion(const System& system, ActorId actor, ValueView input, std::string_view sentence,
                           std::source_location place);

[[noreturn]] void throw_endless_calls(const System& system, const Call& call);
[[noreturn]] void throw_no_callee(const System& system, const Call& call);
[[noreturn]] void throw_foreign_connection(const System& system, ActorId actor, ConnectionId connection);
[[noreturn]] void throw_no_disk(const System& system, ActorId actor);
[[noreturn]] void throw_empty_choice(const System& system, ActorId actor);

/// Null for an input of the engine's that the actor ignores. Throws ModelError for any other.
Handlers<Context>::Handler handler_for_unlisted(const System& system, ActorId actor, const Type& input);

inline bool reads_back(const System::Actor& actor) { return actor.handlers->find(type_of<FinalRead>) != nullptr; }

}  // namespace weir::detail
