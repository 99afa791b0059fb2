// A topic as `kcat -J` dumps it. It shows duplicates and order, but not what was acknowledged.
#include <fmt/format.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdlib>

#include "json_records.hpp"

namespace weir::detail {
namespace {

using nlohmann::json;

/// Gives each text a number.
class TextNumbers {
 public:
  std::uint32_t of(const std::string& text) {
    const auto [entry, is_new] = numbers_.try_emplace(text, static_cast<std::uint32_t>(numbers_.size()));
    return entry->second;
  }
  /// Slow, and only for the few findings that are kept.
  [[nodiscard]] std::string text(std::uint32_t number) const {
    constexpr std::size_t longest_shown = 80;
    return std::ranges::find_if(numbers_, [&](const auto& entry) { return entry.second == number; })
        ->first.substr(0, longest_shown);
  }
  [[nodiscard]] std::size_t size() const { return numbers_.size(); }

 private:
  boost::unordered_flat_map<std::string, std::uint32_t> numbers_;
};

struct DumpedRecord {
  std::uint32_t partition = 0;
  std::int64_t offset = 0;
  std::uint32_t id = 0;
  std::uint32_t stream = 0;
  long double sequence = 0;  ///< Which holds any 64-bit number exactly.
  std::uint64_t line = 0;
};

struct Numbered {
  std::string_view stream;
  long double number = 0;
};

/// A decimal number, or a whole one after the name of its stream, as in "web-17". Not a date, a time or a version.
std::optional<Numbered> as_numbered(const std::string& text) {
  char* end = nullptr;
  const long double whole = std::strtold(text.c_str(), &end);
  if (!text.empty() && *end == '\0' && text.find_first_not_of("+-.eE0123456789") == std::string::npos) {
    return Numbered{{}, whole};
  }
  const std::string_view name = std::string_view(text).substr(0, text.find_last_not_of("0123456789") + 1);
  const bool is_compound = end != text.c_str() && text.find_first_not_of("+-.:/ TZ0123456789") == std::string::npos;
  return name.size() == text.size() || is_compound
             ? std::nullopt
             : std::optional(Numbered{name, std::strtold(text.c_str() + name.size(), nullptr)});
}

std::optional<std::string> scalar_text(const json& value) {
  return value.is_null()
             ? std::nullopt
             : std::optional(value.is_string() ? value.get<std::string>()
                                               : value.dump(-1, ' ', false, json::error_handler_t::replace));
}

/// kcat writes headers as a list of names and values in turn, or as an object.
std::optional<std::string> header_of(const json& headers, const std::string& name) {
  for (std::size_t index = 0; headers.is_array() && index + 1 < headers.size(); index += 2) {
    if (headers[index] == name) {
      return scalar_text(headers[index + 1]);
    }
  }
  return headers.contains(name) ? scalar_text(headers.at(name)) : std::nullopt;
}

/// `key`, `payload`, `headers.NAME`, or a path into a JSON key or payload; `payload.` may be left off.
std::optional<std::string> field_of(const json& record, const std::string& field) {
  const std::size_t dot = field.find('.');
  const std::string root = field.substr(0, dot);
  if (root != "key" && root != "payload" && root != "headers") {
    return field_of(record, "payload." + field);
  }
  const auto part = record.find(root);
  if (part == record.end() || dot == std::string::npos) {
    return part == record.end() ? std::nullopt : scalar_text(*part);
  }
  if (root == "headers") {
    return header_of(*part, field.substr(dot + 1));
  }
  const bool is_text = part->is_string() && is_shallow(part->get_ref<const std::string&>());
  const json parsed = is_text ? json::parse(part->get_ref<const std::string&>(), nullptr, false) : json();
  const json* value = is_text ? &parsed : &*part;
  for (std::string_view rest = std::string_view(field).substr(dot + 1); !rest.empty();) {
    const std::string step(rest.substr(0, rest.find('.')));
    rest.remove_prefix(std::min(step.size() + 1, rest.size()));
    if (!value->contains(step)) {
      return std::nullopt;
    }
    value = &value->at(step);
  }
  return scalar_text(*value);
}

class Dump {
 public:
  Dump(const VerifyOptions& options, Judgement& judgement) : options_(&options), judgement_(&judgement) {}

  void add(const json& record, const JsonRecords& source) {
    const auto partition = record.find("partition");
    const auto offset = record.find("offset");
    if (partition == record.end() || offset == record.end() || !partition->is_number_integer() ||
        !offset->is_number_integer()) {
      source.refuse("a record of kcat's has a whole number for 'partition' and for 'offset'");
    }
    ++judgement_->operations;
    const std::optional<std::string> id = field_of(record, options_->id_field);
    if (!id && record.contains("payload_error")) {
      judgement_->why_partial = source.where() + ": kcat could not decode this record";
      return;
    }
    if (!id && record.value("payload", json()).is_null()) {
      ++tombstones_;
      return;
    }
    const auto require = [&](const std::optional<std::string>& value, const std::string& field) {
      return value ? *value : (source.refuse(fmt::format("this record has no {}", field)), "");
    };
    const std::string topic = scalar_text(record.value("topic", json())).value_or("");
    const std::string producer =
        options_->stream_field.empty() ? "" : require(field_of(record, options_->stream_field), options_->stream_field);
    const std::string order = options_->order_field.empty()
                                  ? require(id, options_->id_field)
                                  : require(field_of(record, options_->order_field), options_->order_field);

    if (id && id->find("e+") != std::string::npos && as_numbered(*id).value_or(Numbered{"x"}).stream.empty()) {
      source.refuse(
          fmt::format("{} is too large a number to tell from the next; make it a string", options_->id_field));
    }
    const std::optional<Numbered> numbered = as_numbered(order);
    unnumbered_ = !numbered && unnumbered_ == 0 ? source.line() : unnumbered_;
    DumpedRecord dumped{partitions_.of(fmt::format("{} [{}]", topic, partition->dump())),
                        offset->get<std::int64_t>(),
                        ids_.of(fmt::format("{}{}{} in {}", require(id, options_->id_field),
                                            producer.empty() ? "" : " of ", producer, topic)),
                        streams_.of(fmt::format("{}\n{}", producer, numbered.value_or(Numbered{}).stream)),
                        numbered.value_or(Numbered{}).number,
                        source.line()};
    records_.push_back(dumped);
  }

  void conclude() {
    const auto place = [](const DumpedRecord& record) { return std::pair(record.partition, record.offset); };
    std::ranges::stable_sort(records_, {}, place);
    std::vector<const DumpedRecord*> first_copies(ids_.size());
    boost::unordered_flat_map<std::uint64_t, const DumpedRecord*> latest;
    judgement_->properties = {
        {"stored-once"}, {"stream-order"}, {"no-loss", 0, 0, "a dump does not say what was acknowledged"}};
    for (const DumpedRecord& record : records_) {
      if (const DumpedRecord& before = &record == records_.data() ? record : *std::prev(&record);
          place(before) == place(record) && before.id != record.id) {
        judgement_->add({"log-agreement", {}, {}, {before.line, record.line}}, [&] {
          return fmt::format("Both {} and {} are at {}.", ids_.text(before.id), ids_.text(record.id),
                             place_text(record));
        });
      }
      const DumpedRecord* const first = first_copies[record.id];
      if (first != nullptr && place(*first) != place(record) && place(*std::prev(&record)) != place(record)) {
        judgement_->add({"stored-once", {}, {}, {first->line, record.line}}, [&] {
          return fmt::format("The record {} is at {} and at {}.", ids_.text(record.id), place_text(*first),
                             place_text(record));
        });
      } else if (first == nullptr) {
        first_copies[record.id] = &record;
        ++judgement_->properties[0].exercised;
        judge_order(record, latest[(std::uint64_t{record.partition} << 32U) | record.stream]);
      }
    }
    if (unnumbered_ != 0 || judgement_->properties[1].exercised == 0) {
      judgement_->properties[1].why_undecided =
          unnumbered_ != 0
              ? fmt::format("on line {} the field is neither a number nor a name and a number; see --order-by",
                            unnumbered_)
              : "no two records are of one stream and partition";
    }
    if (tombstones_ > 0) {
      judgement_->warnings.push_back(fmt::format("Records with no payload, which were passed over: {}.", tombstones_));
    }
    if (records_.empty()) {
      judgement_->why_inconclusive = judgement_->properties[0].why_undecided = "the dump has no records";
    } else if (const std::string& why = judgement_->properties[1].why_undecided;
               !why.empty() && !options_->order_field.empty()) {
      judgement_->why_inconclusive = "--order-by decides nothing: " + why;
    }
  }

 private:
  [[nodiscard]] std::string place_text(const DumpedRecord& record) const {
    return fmt::format("offset {} of {}", record.offset, partitions_.text(record.partition));
  }

  void judge_order(const DumpedRecord& record, const DumpedRecord*& latest) {
    if (unnumbered_ != 0) {
      return;
    }
    judgement_->properties[1].exercised += latest != nullptr ? 1 : 0;
    if (latest == nullptr || record.sequence >= latest->sequence) {
      latest = &record;
      return;
    }
    judgement_->add({"stream-order", {}, {}, {latest->line, record.line}}, [&] {
      return fmt::format("The record {} first appears at {}, after number {} at offset {}.", ids_.text(record.id),
                         place_text(record), latest->sequence, latest->offset);
    });
  }

  const VerifyOptions* options_;
  Judgement* judgement_;
  TextNumbers partitions_;
  TextNumbers ids_;
  TextNumbers streams_;
  std::vector<DumpedRecord> records_;
  std::uint64_t tombstones_ = 0;
  std::uint64_t unnumbered_ = 0;  ///< The first such line.
};

}  // namespace

Judgement verify_dump(TextSource& source, const VerifyOptions& options) {
  if (options.id_field.empty()) {
    source.refuse(
        1, "for a dump of kcat's, say what identifies a record: --id key, payload, payload.FIELD or headers.NAME");
  }
  Judgement judgement{.format = "kcat"};
  JsonRecords records(source, judgement);
  Dump dump(options, judgement);
  while (const std::optional<json> record = records.next()) {
    dump.add(*record, records);
  }
  dump.conclude();
  return judgement;
}

}  // namespace weir::detail
