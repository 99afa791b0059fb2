#include "fact_reader.hpp"

#include <fmt/format.h>

#include <charconv>
#include <weir/detail/by_log.hpp>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>

namespace weir::detail {
namespace {

/// Any other field has to be there: a default could make a property hold by accident.
bool may_be_absent(std::string_view name) {
  return name == "log" || name == "bytes" || name == "key" || name == "committed_only" || name == "event_time";
}

/// "name/1.2" is stream 2 of the second life of "name". Anything else is a name alone.
std::pair<std::string, StreamId> split_stream(const std::string& text) {
  StreamId id;
  const std::size_t slash = text.rfind('/');
  const char* const end = text.data() + text.size();
  if (slash != std::string::npos) {
    const auto [dot, error] = std::from_chars(text.data() + slash + 1, end, id.incarnation);
    if (error == std::errc{} && dot != end && *dot == '.' && dot + 1 != end &&
        std::from_chars(dot + 1, end, id.number).ptr == end) {
      return {text.substr(0, slash), id};
    }
  }
  return {text, {}};
}

template <class Fact>
std::optional<facts::Found> as_placed(ValueView view) {
  const auto* const fact = view.get_if<Fact>();
  return fact != nullptr ? std::optional(facts::Found{fact->records, fact->position, std::nullopt, fact->log})
                         : std::nullopt;
}

}  // namespace

FactReader::FactReader(const JsonRecords& records, std::vector<FactCodec> codecs)
    : records_(&records), codecs_(std::move(codecs)), names_(max_actors + 1) {
  names_[crowd.index] = "\x1f";
}

Value FactReader::read(const nlohmann::json& json) {
  object_ = &json;
  keys_ = {"time", "note"};
  const std::string& kind = text_of(*field("fact"), "fact");
  const auto name_of = [](const FactCodec& codec) { return codec.type->name; };
  auto codec = std::ranges::find(codecs_, kind, name_of);
  if (codec == codecs_.end()) {
    find_named(codecs_, {kind, records_->where()}, "fact", name_of);
  }
  Value fact = codec->transfer(*this, {});
  refuse_other_keys(json);
  note_extent(fact.view());
  return fact;
}

void FactReader::refuse_other_keys(const nlohmann::json& json) {
  for (auto entry = json.begin(); entry != json.end(); ++entry) {
    if (std::ranges::count(keys_, entry.key()) == 0) {
      refuse_unknown("field", {entry.key(), records_->where()}, keys_);
    }
  }
}

void FactReader::note_extent(ValueView fact) {
  std::optional<facts::Found> placed = as_placed<facts::Found>(fact);
  const bool is_read_back = placed.has_value();
  placed = placed ? placed : as_placed<facts::Read>(fact);
  placed = placed ? placed : as_placed<facts::Replicated>(fact);
  if (!placed) {
    return;
  }
  Span& span = of_log(spans_, placed->log);
  const std::uint64_t position = placed->position.value;
  if (is_read_back && position < std::exchange(span.found, position)) {
    records_->refuse("the read-back has to go through each log once, in order");
  }
  positions_total_ -= span.end - std::min(span.first, span.end);
  span = {std::min(span.first, position), std::max(span.end, position + placed->records.count), span.found};
  positions_total_ += span.end - span.first;
  if (positions_total_ > max_records || span.end > std::numeric_limits<std::uint32_t>::max()) {
    records_->refuse(fmt::format("the logs span more than the limit of {} positions", max_records));
  }
}

const nlohmann::json* FactReader::field(const char* name) {
  keys_.emplace_back(name);
  const auto found = object_->find(name);
  if (found == object_->end() && !may_be_absent(name)) {
    records_->refuse(fmt::format("'{}' is missing", name));
  }
  return found == object_->end() ? nullptr : &*found;
}

const std::string& FactReader::text_of(const nlohmann::json& value, const char* name) const {
  if (!value.is_string()) {
    records_->refuse(fmt::format("'{}' must be a string", name));
  }
  return value.get_ref<const std::string&>();
}

void FactReader::number(const char* name, std::int64_t& value, std::int64_t least, std::int64_t most) {
  const nlohmann::json* const given = field(name);
  if (given == nullptr) {
    return;
  }
  const std::string_view key = name;
  most = key == "log"        ? std::min(most, max_logs)
         : key == "stage"    ? std::min(most, max_stages)
         : key == "position" ? most - 1
                             : most;
  if (!given->is_number_integer() || *given < least || *given > most) {
    records_->refuse(fmt::format("'{}' must be a whole number from {} to {}", name, least, most));
  }
  value = given->get<std::int64_t>();
}

void FactReader::flag(const char* name, bool& value) {
  const nlohmann::json* const given = field(name);
  if (given != nullptr && !given->is_boolean()) {
    records_->refuse(fmt::format("'{}' must be true or false", name));
  }
  value = given != nullptr && given->get<bool>();
}

void FactReader::word(const char* name, std::size_t& index, std::span<const std::string_view> words) {
  index = static_cast<std::size_t>(
      &find_named(words, {text_of(*field(name), name), records_->where()}, name, std::identity{}) - words.data());
}

ActorId FactReader::actor_named(const std::string& name) {
  const auto [entry, is_new] = actors_.try_emplace(name, ActorId{static_cast<std::uint16_t>(actors_.size())});
  if (is_new && entry->second == crowd) {
    records_->refuse(fmt::format("more than the limit of {} names of consumers, nodes and clients", max_actors));
  }
  if (is_new) {
    names_[entry->second.index] = name;
  }
  return entry->second;
}

void FactReader::actor(const char* name, ActorId& value) {
  const nlohmann::json& given = *field(name);
  value = given.is_null() ? ActorId{} : actor_named(text_of(given, name));
  if (value && std::string_view(name) == "actor" && crowd_owners_.contains(names_[value.index])) {
    records_->refuse(fmt::format("a client that died must be among the first {} names", max_actors / 2));
  }
}

void FactReader::stream(const char* name, StreamId& value) {
  const nlohmann::json& given = *field(name);
  if (given.is_null()) {
    return;
  }
  const auto [entry, is_new] = streams_.try_emplace(text_of(given, name));
  if (is_new) {
    auto [owner, id] = split_stream(entry->first);
    if (actors_.size() < max_actors / 2 || actors_.contains(owner)) {
      entry->second = {actor_named(owner), id.incarnation, id.number};
    } else {
      entry->second = {crowd, 0, static_cast<std::uint32_t>(crowd_streams_.size())};
      crowd_streams_.emplace_back(entry->first);
      crowd_owners_.insert(std::move(owner));
    }
  }
  value = entry->second;
}

void FactReader::records(const char* name, Records& value) {
  const nlohmann::json& given = *field(name);
  if (!given.is_object()) {
    records_->refuse(fmt::format(R"('{}' must be like {{"stream": "orders", "first": 0, "count": 1}})", name));
  }
  const nlohmann::json* const outer = std::exchange(object_, &given);
  std::vector<std::string_view> outer_keys = std::exchange(keys_, {"count"});
  stream("stream", value.stream);
  std::int64_t first = 0;
  std::int64_t count = 1;
  number("first", first, 0, max_records);
  if (given.contains("count")) {
    number("count", count, 0, max_records);
  }
  refuse_other_keys(given);
  object_ = outer;
  keys_ = std::move(outer_keys);

  value = {value.stream, static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(count)};
  auto& ends = ends_[value.stream];
  if (const std::uint32_t known = ends.empty() ? 0 : ends.back().first; value.end() > known) {
    ends.emplace_back(value.end(), records_->line());
    records_total_ += value.end() - known;
  }
  if (records_total_ > max_records) {
    records_->refuse(
        fmt::format("the streams have more than the limit of {} records; each is numbered from 0", max_records));
  }
}

bool FactReader::has(const char* name, bool /*is_set*/) {
  keys_.emplace_back(name);
  return object_->contains(name) && !object_->at(name).is_null();
}

void FactReader::unsupported(const char* name) {
  records_->refuse(fmt::format("a history cannot hold this fact, because of {}", name));
}

std::optional<std::uint64_t> FactReader::first_line_of(const std::optional<Records>& records) const {
  if (!records || !ends_.contains(records->stream)) {
    return std::nullopt;
  }
  const auto& ends = ends_.at(records->stream);
  const auto end = std::ranges::upper_bound(ends, records->first, {}, &std::pair<std::uint32_t, std::uint64_t>::first);
  return end != ends.end() ? std::optional(end->second) : std::nullopt;
}

std::string FactReader::spelt_out(std::string sentence) const {
  const std::string mark = names_[crowd.index] + "/0.";
  for (std::size_t at = sentence.find(mark); at != std::string::npos; at = sentence.find(mark, at + 1)) {
    std::size_t number = crowd_streams_.size();
    const char* const end =
        std::from_chars(sentence.data() + at + mark.size(), sentence.data() + sentence.size(), number).ptr;
    if (number < crowd_streams_.size()) {
      sentence.replace(at, static_cast<std::size_t>(end - sentence.data()) - at, printable(crowd_streams_[number]));
    }
  }
  return sentence;
}

}  // namespace weir::detail
