// Numbers as users type them, and as reports show them. The parsers throw InputError.
#pragma once

#include <chrono>
#include <weir/detail/scenario.hpp>

namespace weir::tools {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

std::uint64_t parse_number(const Sourced& text, std::uint64_t least, std::uint64_t most);
/// A number, or a commit hash, whose short and long forms give the same seed.
std::uint64_t parse_seed(const Sourced& text);
/// A number, or "unlimited".
std::uint32_t parse_budget(const Sourced& text);
std::uint32_t parse_queue_bound(const Sourced& text);
std::uint32_t parse_connection_bound(const Sourced& text);
std::chrono::milliseconds parse_time(const Sourced& text);
Duration parse_simulated_time(const Sourced& text);
std::uint64_t parse_bytes(const Sourced& text);
/// "a, b" as two names.
std::vector<Sourced> split_list(const Sourced& text);
/// At the first `=`. `form` is for the error message.
std::pair<std::string, Sourced> split_assignment(const Sourced& text, std::string_view form);

/// 1234567 as "1,234,567".
std::string grouped(std::uint64_t number);
/// "1 run", "2 runs".
std::string counted(std::uint64_t number, std::string_view noun);
std::string time_text(Seconds time);
/// A measured figure, to three digits or to the unit. With `like`, to as many places as that would have.
std::string figure_text(double figure, std::optional<double> like = std::nullopt);
std::string megabytes(std::uint64_t bytes);
std::string digest_text(std::uint64_t digest);

}  // namespace weir::tools
