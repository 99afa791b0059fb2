// Reads or writes a message by walking its table of fields, so that the two directions cannot disagree.
#pragma once

#include <array>
#include <limits>
#include <optional>
#include <vector>

#include "bytes.hpp"

namespace weir::kafka::api {

using Uuid = std::array<std::uint8_t, 16>;
using NullableString = std::optional<std::string>;

/// Null reads as empty.
struct Bytes {
  std::string data;
};

struct ApiInfo {
  static constexpr std::int16_t never = std::numeric_limits<std::int16_t>::max();

  std::int16_t key = 0;
  std::string_view name;
  std::int16_t oldest = 0;
  std::int16_t newest = 0;
  std::int16_t first_flexible = never;
  std::int16_t first_by_id = never;  ///< From this version a ByTopic carries its id in place of its name.

  constexpr bool has(std::int16_t version) const { return oldest <= version && version <= newest; }
};

/// In one message. An element can cost one byte to send and a hundred to hold.
inline constexpr std::int64_t most_elements = 100'000;

/// A struct takes part by having `void fields(Codec&)`. Reading expects it to hold its defaults.
class Codec {
 public:
  static Codec reader(const ApiInfo& api, std::int16_t version, std::string_view in);
  static Codec writer(const ApiInfo& api, std::int16_t version, std::string& out);

  bool reading() const { return out_ == nullptr; }
  std::int16_t version() const { return version_; }
  bool by_id() const { return by_id_; }
  std::string_view unread() const { return in_; }

  template <class... Members>
  void operator()(Members&... members) {
    (field(members), ...);
  }

  template <class... Members>
  void since(int first, Members&... members) {
    if (version_ >= first) {
      (field(members), ...);
    }
  }

  template <class Member>
  void until(int last, Member& member) {
    if (version_ <= last) {
      field(member);
    }
  }

  /// A field that has no member: it is skipped when read, and written as `value`.
  template <class Type>
  void unused(int first = 0, Type value = {}) {
    since(first, value);
  }

  void throttle_time(int first = 0) { unused<std::int32_t>(first); }
  /// The least value says that they were not looked up.
  void authorized_operations(int first = 0) { unused(first, std::numeric_limits<std::int32_t>::min()); }

  /// In earlier versions null becomes empty.
  template <class Type>
  void nullable_since(int first, std::optional<Type>& member) {
    if (version_ >= first) {
      field(member);
    } else {
      field(member ? *member : member.emplace());
    }
  }

  /// Tagged fields come last in a table, in the order of their tags. One is written only if `present`.
  template <class Member>
  void tagged(int first, std::uint32_t tag, Member& member, bool present) {
    std::string written;
    if (auto inner = version_ >= first ? open_tag(tag, present, written) : std::nullopt) {
      inner->field(member);
      close_tag(tag, *inner);
    }
  }

  /// Ends a struct or a header: skips its tagged fields, or writes those that `tagged` has gathered.
  void end_tags();

 private:
  Codec(const ApiInfo& api, std::int16_t version);

  void field(bool& value);
  void field(std::int8_t& value);
  void field(std::int16_t& value);
  void field(std::int32_t& value);
  void field(std::int64_t& value);
  void field(Uuid& value);
  void field(std::string& value);
  void field(NullableString& value);
  void field(Bytes& value);

  template <class Struct>
  void field(Struct& value) {
    value.fields(*this);
    end_tags();
  }

  template <class Struct>
  void field(std::optional<Struct>& value) {
    if (presence(value.has_value())) {
      field(value ? *value : value.emplace());
    }
  }

  template <class Item>
  void field(std::vector<Item>& items) {
    elements(items, not_null(count(std::ssize(items))));
  }

  template <class Item>
  void field(std::optional<std::vector<Item>>& items) {
    if (const std::int64_t size = count(items ? std::ssize(*items) : null); size != null) {
      elements(items ? *items : items.emplace(), size);
    } else {
      items.reset();
    }
  }

  /// Grows one element at a time, as the size may be a lie.
  template <class Item>
  void elements(std::vector<Item>& items, std::int64_t size) {
    for (std::size_t index = 0; index < static_cast<std::size_t>(size); ++index) {
      field(reading() ? items.emplace_back() : items[index]);
    }
  }

  // These write their argument and return it, or ignore it and return what they read.
  template <class Integer>
  Integer integer(Integer value);
  template <class Prefix>
  std::int64_t length(std::int64_t size);
  std::int64_t count(std::int64_t size);
  bool presence(bool present);

  void contents(std::string& value, std::int64_t size);
  std::optional<Codec> open_tag(std::uint32_t tag, bool present, std::string& out) const;
  void close_tag(std::uint32_t tag, const Codec& inner);

  static constexpr std::int64_t null = -1;
  static std::int64_t not_null(std::int64_t size);

  std::int16_t version_;
  bool flexible_;
  bool by_id_;
  std::string_view in_;
  std::int64_t elements_left_ = most_elements;
  std::string* out_ = nullptr;
  std::string tags_;
  std::uint32_t tag_count_ = 0;
};

/// Only one of `name` and `id` is on the wire: see ApiInfo::first_by_id.
template <class Partition>
struct ByTopic {
  std::string name;
  Uuid id{};
  std::vector<Partition> partitions;

  void fields(Codec& c) { c.by_id() ? c(id, partitions) : c(name, partitions); }
};

struct PartitionError {
  std::int32_t index = 0;
  std::int16_t error = 0;

  void fields(Codec& c) { c(index, error); }
};

/// For the old versions that carry one item where the new carry a batch.
template <class Item>
Item& only(std::vector<Item>& items) {
  return items.empty() ? items.emplace_back() : items.front();
}

}  // namespace weir::kafka::api
