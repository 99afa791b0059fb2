#include "row_reader.hpp"

#include <fmt/format.h>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <cmath>

namespace weir::zerobus {
namespace {

// Boost.JSON reads long strings ten times as fast as nlohmann does, which could not keep up with an SDK.
std::string checked_row(std::string json) {
  std::array<unsigned char, 4096> memory;  // NOLINT(*-member-init): the parser fills what it uses
  boost::json::monotonic_resource pool(memory.data(), memory.size());
  boost::json::parse_options limits;
  limits.max_depth = deepest_row;
  boost::system::error_code error;
  if (!boost::json::parse(json, error, &pool, limits).is_object()) {
    refuse_row(fmt::format("it is not a JSON object of at most {} levels, with its text in UTF-8", deepest_row));
  }
  return json;
}

}  // namespace

RowReader row_reader(Encoding encoding, const std::string& schema) {
  if (encoding == Encoding::json) {
    return checked_row;
  }
  return [read = encoding == Encoding::proto ? proto_reader(schema) : avro_reader(schema)](std::string record) {
    return checked_row(read(std::move(record)));
  };
}

void refuse_row(const std::string& why) { throw Refusal(Status::invalid_argument, "a record is refused: " + why); }

void require_within_limits(std::size_t length, std::size_t depth) {
  if (depth > deepest_row || length > longest_rows) {
    refuse_row(
        fmt::format("it is beyond Weir's limits of {} levels and {} MiB as JSON", deepest_row, longest_rows >> 20U));
  }
}

std::string json_text(std::string_view text) { return boost::json::serialize(boost::json::string_view(text)); }

std::string json_bytes(std::string_view bytes) {
  std::string json = "\"";
  for (const char byte : bytes) {
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
    json += is_plain ? std::string(1, byte) : fmt::format("\\u{:04x}", static_cast<unsigned char>(byte));
  }
  return json + '"';
}

std::string json_number(double number) {
  return std::isfinite(number) ? fmt::format("{}", number) : fmt::format("\"{}\"", number);
}

}  // namespace weir::zerobus
