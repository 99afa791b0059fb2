// A record of any encoding becomes a row as JSON text, in which its identity is then looked for.
#pragma once

#include <functional>

#include "../codec.hpp"

namespace weir::zerobus {

constexpr std::size_t deepest_row = 64;
/// A schema can make a few bytes stand for far more text.
constexpr std::size_t longest_rows = std::size_t{64} << 20U;

/// Throws Refusal for a record that does not fit the stream's schema.
using RowReader = std::function<std::string(std::string record)>;

// These throw Refusal for a bad schema.
RowReader row_reader(Encoding encoding, const std::string& schema);
RowReader proto_reader(const std::string& descriptor);
RowReader avro_reader(const std::string& schema);

[[noreturn]] void refuse_row(const std::string& why);
void require_within_limits(std::size_t length, std::size_t depth);

std::string json_text(std::string_view text);
/// Each byte becomes the character of that number, as in Avro's JSON.
std::string json_bytes(std::string_view bytes);
std::string json_number(double number);

}  // namespace weir::zerobus
