#include <fmt/format.h>

#include <algorithm>
#include <weir/detail/schema.hpp>

namespace weir::detail {
namespace {

void add_records(const void* value, const Schema& schema, std::vector<Records>& records) {
  if (schema.kind == Schema::Kind::records) {
    records.push_back(*static_cast<const Records*>(value));
  } else if (schema.describe != nullptr) {
    std::ranges::copy(schema.describe(value, {}).all_records(), std::back_inserter(records));
  } else {
    for_each_part(value, schema,
                  [&](const char*, const void* part, const Schema& of_part) { add_records(part, of_part, records); });
  }
}

/// A map's entry is its value, labelled with its key.
Description describe_entry(const void* entry, const Schema& schema, Names names) {
  Description pair = describe(entry, schema, names);
  Description value = std::move(pair.parts.back());
  value.label = pair.parts.front().line();
  std::ranges::copy(pair.parts.front().all_records(), std::back_inserter(value.records));
  return value;
}

Description describe_list(const void* value, const Schema& schema, Names names) {
  Description list{.shape = Description::Shape::list};
  const auto add = [&](const char*, const void* part, const Schema& of_part) {
    const bool is_entry = schema.kind == Schema::Kind::map;
    list.parts.push_back(is_entry ? describe_entry(part, of_part, names) : describe(part, of_part, names));
  };
  if (const std::size_t left_out = for_each_part(value, schema, add, most_elements_described); left_out > 0) {
    list.parts.insert(list.parts.begin() + (std::ssize(list.parts) / 2),
                      {.text = fmt::format("{} more", left_out), .label = "..."});
  }
  return list;
}

}  // namespace

Description describe(const void* value, const Schema& schema, Names names) {
  if (schema.describe != nullptr) {
    return schema.describe(value, names);
  }
  if (schema.text != nullptr) {
    return {.text = schema.text(value, names), .records = records_in(value, schema)};
  }
  if (schema.kind == Schema::Kind::wrapper) {
    Description held{.text = "none"};
    for_each_part(value, schema,
                  [&](const char*, const void* part, const Schema& of_part) { held = describe(part, of_part, names); });
    return held;
  }
  if (schema.kind != Schema::Kind::record) {
    return describe_list(value, schema, names);
  }
  Description record{.shape = Description::Shape::record, .text = std::string(schema.name)};
  for_each_part(value, schema, [&](const char* label, const void* part, const Schema& of_part) {
    record.parts.emplace_back(describe(part, of_part, names)).label = label;
  });
  return record;
}

void rename(void* value, const Schema& schema, Renaming renaming) {
  const auto renamed = [&](ActorId id) { return id && !renaming.actors.empty() ? renaming.actors[id.index] : id; };
  if (&schema == &schema_of<ActorId>) {
    ActorId& id = *static_cast<ActorId*>(value);
    id = renamed(id);
  } else if (&schema == &schema_of<ConnectionId>) {
    ConnectionId& id = *static_cast<ConnectionId*>(value);
    id = {renamed(id.opener), renamed(id.acceptor),
          id && renaming.slot_of != nullptr ? (*renaming.slot_of)(id) : id.slot};
  } else if (schema.rename != nullptr) {
    schema.rename(value, renaming);
  } else {
    for_each_part(value, schema, [&](const char*, const void* part, const Schema& of_part) {
      rename(const_cast<void*>(part), of_part, renaming);  // The whole is not const, so nor is its part.
    });
  }
}

std::vector<Records> records_in(const void* value, const Schema& schema) {
  std::vector<Records> records;
  add_records(value, schema, records);
  return records;
}

std::string integer_text(std::int64_t value) { return std::to_string(value); }
std::string integer_text(std::uint64_t value) { return std::to_string(value); }

void Encoder::operator()(std::uint64_t word) const { words->push_back(word); }

}  // namespace weir::detail
