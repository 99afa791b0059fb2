#pragma once

#include <functional>
#include <string_view>
#include <vector>
#include <weir/detail/scenario.hpp>

namespace weir::detail {

/// With an escape in place of whatever could move a terminal's cursor, begin a line or turn the text around.
std::string printable(std::string_view text);

/// Throws InputError: the message, after the place if there is one.
[[noreturn]] void refuse(std::string_view where, std::string_view message);

/// Throws InputError for an unknown `what` (a setting, a protocol), naming the nearest known one.
[[noreturn]] void refuse_unknown(std::string_view what, const Sourced& name,
                                 const std::vector<std::string_view>& known);

/// The element with this name, or the error above.
template <class Range, class NameOf>
auto& find_named(Range& range, const Sourced& name, std::string_view what, NameOf name_of) {
  std::vector<std::string_view> known;
  for (auto& element : range) {
    if (known.emplace_back(std::invoke(name_of, element)) == name.text) {
      return element;
    }
  }
  refuse_unknown(what, name, known);
}

/// The edits between two names, a swap of neighbours being one, blind to case and to the kind of separator.
std::size_t spelling_distance(std::string_view from, std::string_view to);

std::string_view trim(std::string_view text);

/// Reads a whole number, whose digits may be grouped in threes by `_` or `,`.
std::optional<std::uint64_t> parse_count(std::string_view text);

}  // namespace weir::detail
