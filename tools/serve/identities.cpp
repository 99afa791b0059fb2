#include "identities.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <cmath>

#include <weir/formats/quantities.hpp>

namespace weir::tools {
namespace {

constexpr std::size_t longest_label = 100;
constexpr std::size_t deepest_row = 64;

}  // namespace

bool Identities::add_tokens(std::string_view text, std::vector<Records>& originals) {
  const std::span<const Records> found = options_.tokens.find(text);
  for (const Records& record : found) {
    detail::append_run(originals, record);
    has_arrived_[record.stream.number] = true;
  }
  return !found.empty();
}

std::optional<std::string> Identities::id_of(std::string_view json) const {
  if (options_.id_field.empty()) {
    return std::nullopt;
  }
  boost::json::monotonic_resource pool;
  boost::json::parse_options limits;
  limits.max_depth = deepest_row;
  boost::system::error_code error;
  const boost::json::value row = boost::json::parse(json, error, &pool, limits);
  const boost::json::value* value = &row;
  for (std::string_view path = options_.id_field; !path.empty();) {
    const boost::json::object* const fields = value->if_object();
    const std::string_view key = fields != nullptr && fields->contains(path) ? path : path.substr(0, path.find('.'));
    value = fields != nullptr ? fields->if_contains(key) : nullptr;
    if (value == nullptr) {
      return std::nullopt;
    }
    path.remove_prefix(std::min(key.size() + 1, path.size()));
  }
  // From here on, two different numbers can be read as one.
  constexpr double least_inexact = 9007199254740992.0;
  const bool is_inexact = value->is_double() && std::abs(value->get_double()) >= least_inexact;
  return (value->is_string() || value->is_number()) && !is_inexact ? std::optional(boost::json::serialize(*value))
                                                                   : std::nullopt;
}

const Identities::Known& Identities::known_as(const Hash& hash, Records& next_new) {
  for (auto key = static_cast<std::uint32_t>(hash.first);; ++key) {
    const auto [place, is_new] = places_.try_emplace(key, static_cast<std::uint32_t>(known_.size()));
    if (is_new) {
      return known_.emplace_back(Known{hash, next_new.stream, next_new.first++, rows_.size()});
    }
    if (known_[place->second].hash == hash) {
      return known_[place->second];
    }
  }
}

std::uint32_t Identities::add(std::string_view table, std::string_view value, std::string_view envelope,
                              Records& next_new, std::vector<Records>& originals) {
  // A table of errors or for an audit may name a record without having it.
  const bool takes_tokens = table == options_.topic || (!is_topic_used_ && !options_.has_tokens_only_in_topic);
  if (takes_tokens && (add_tokens(value, originals) || add_tokens(envelope, originals))) {
    if (!tables_with_tokens_.contains(table)) {
      tables_with_tokens_.emplace(table);
    }
    return rows_.add(options_.keeps_whole_rows ? value : "");
  }
  const std::optional<std::string> id = id_of(value);
  without_id_ += id || options_.id_field.empty() ? 0U : 1U;
  of_producers_without_ +=
      std::ranges::count(options_.tokens.producers(), next_new.stream.owner, &StreamId::owner) > 0 ? 1U : 0U;
  const std::string_view identity = id ? *id : value;
  const XXH64_hash_t of_table = XXH3_64bits(table.data(), table.size());
  const XXH64_hash_t seed =
      id || envelope.empty() ? of_table : XXH3_64bits_withSeed(envelope.data(), envelope.size(), of_table);
  const XXH128_hash_t hash = XXH3_128bits_withSeed(identity.data(), identity.size(), seed);
  const Known& known = known_as({hash.low64, hash.high64}, next_new);
  detail::append_run(originals, {known.stream, known.number});
  return rows_.add(options_.keeps_whole_rows ? value : identity.substr(0, longest_label + 1));
}

std::string Identities::label_of(const Records& record) {
  const auto entry = std::ranges::find_if(
      known_, [&](const Known& one) { return one.stream == record.stream && one.number == record.first; });
  if (entry == known_.end()) {
    return "";
  }
  std::string text = rows_.read(entry->row);
  text.pop_back();
  text = options_.keeps_whole_rows ? id_of(text).value_or(text) : text;
  const bool is_id = !text.starts_with('{') && !options_.id_field.empty();
  return fmt::format("{}{}{}", is_id ? "the one whose " + options_.id_field + " is " : "",
                     text.substr(0, longest_label), text.size() > longest_label ? "..." : "");
}

std::string Identities::other_table() const {
  return tables_with_tokens_.empty() || tables_with_tokens_.contains(options_.topic) ? ""
                                                                                     : *tables_with_tokens_.begin();
}

std::string Identities::doubt_of_tokens() const {
  if (options_.has_tokens_only_in_topic) {
    const auto rank = std::ranges::find(has_arrived_, false) - has_arrived_.begin();
    return rank >= options_.real_producers ? ""
                                           : fmt::format(
                                                 "no token of producer-{0}, such as weir-{0}-17, reached {{topic}}, "
                                                 "which is {1}; use --program for one that makes its own records",
                                                 rank, options_.topic);
  }
  if (tables_with_tokens_.size() > 1 || (is_topic_used_ && !other_table().empty())) {
    return "tokens went to several tables, so Weir cannot tell which one delivers them; open the stream to {topic} "
           "first";
  }
  if (tables_with_tokens_.empty() && of_producers_without_ > 0) {
    return "no record in the producers' table carried a token such as weir-0-17, so Weir cannot tell them apart; use "
           "--program "
           "for one that makes its own records";
  }
  return "";
}

std::string Identities::doubt() const {
  if (std::string of_tokens = doubt_of_tokens(); !of_tokens.empty()) {
    return of_tokens;
  }
  return without_id_ == 0 ? ""
                          : fmt::format("{} had no string or exact number at {}, so a repeat may have gone unseen",
                                        counted(without_id_, "record"), options_.id_field);
}

}  // namespace weir::tools
