#include "codec.hpp"

namespace weir::kafka::api {
namespace {

struct TaggedField {
  std::uint64_t tag;
  std::string_view bytes;
};

TaggedField take_tagged_field(std::string_view& in) {
  const std::uint64_t tag = take_varint(in);
  return {tag, take_bytes(in, static_cast<std::int64_t>(take_varint(in)))};
}

}  // namespace

Codec::Codec(const ApiInfo& api, std::int16_t version)
    : version_(version), flexible_(version >= api.first_flexible), by_id_(version >= api.first_by_id) {
  if (!api.has(version)) {
    throw Malformed(std::string(api.name) + " has no version " + std::to_string(version));
  }
}

Codec Codec::reader(const ApiInfo& api, std::int16_t version, std::string_view in) {
  Codec codec(api, version);
  codec.in_ = in;
  return codec;
}

Codec Codec::writer(const ApiInfo& api, std::int16_t version, std::string& out) {
  Codec codec(api, version);
  codec.out_ = &out;
  return codec;
}

template <class Integer>
Integer Codec::integer(Integer value) {
  if (reading()) {
    return take<Integer>(in_);
  }
  put(*out_, value);
  return value;
}

/// A flexible version sends a varint in place of the prefix, and the prefix's limit still holds.
template <class Prefix>
std::int64_t Codec::length(std::int64_t size) {
  if (reading()) {
    size = flexible_ ? static_cast<std::int64_t>(take_varint(in_)) - 1 : take<Prefix>(in_);
  } else if (flexible_) {
    put_varint(*out_, static_cast<std::uint64_t>(size + 1));
  } else {
    put(*out_, static_cast<Prefix>(size));
  }
  if (size < null || size > std::numeric_limits<Prefix>::max()) {
    throw Malformed("a length is out of range");
  }
  return size;
}

std::int64_t Codec::count(std::int64_t size) {
  size = length<std::int32_t>(size);
  if (reading() && size != null) {
    if (size > std::ssize(in_) || size > elements_left_) {
      throw Malformed("an array has too many elements");
    }
    elements_left_ -= size;
  }
  return size;
}

bool Codec::presence(bool present) { return integer<std::int8_t>(present ? 1 : -1) >= 0; }

std::int64_t Codec::not_null(std::int64_t size) {
  if (size == null) {
    throw Malformed("a field is null that cannot be");
  }
  return size;
}

void Codec::contents(std::string& value, std::int64_t size) {
  if (reading()) {
    value = take_bytes(in_, size);
  } else {
    *out_ += value;
  }
}

void Codec::field(bool& value) { value = integer<std::int8_t>(value ? 1 : 0) != 0; }
void Codec::field(std::int8_t& value) { value = integer(value); }
void Codec::field(std::int16_t& value) { value = integer(value); }
void Codec::field(std::int32_t& value) { value = integer(value); }
void Codec::field(std::int64_t& value) { value = integer(value); }

void Codec::field(Uuid& value) {
  for (std::uint8_t& byte : value) {
    byte = integer(byte);
  }
}

void Codec::field(std::string& value) { contents(value, not_null(length<std::int16_t>(std::ssize(value)))); }

void Codec::field(NullableString& value) {
  if (const std::int64_t size = length<std::int16_t>(value ? std::ssize(*value) : null); size != null) {
    contents(value ? *value : value.emplace(), size);
  } else {
    value.reset();
  }
}

void Codec::field(Bytes& value) {
  if (const std::int64_t size = length<std::int32_t>(std::ssize(value.data)); size != null) {
    contents(value.data, size);
  }
}

/// Gives a codec for the field's own bytes. A reader only looks ahead, and leaves `end_tags` to move on.
std::optional<Codec> Codec::open_tag(std::uint32_t tag, bool present, std::string& out) const {
  Codec inner = *this;
  inner.tags_.clear();
  inner.tag_count_ = 0;
  if (!reading()) {
    inner.out_ = &out;
    return present ? std::optional(inner) : std::nullopt;
  }
  std::string_view ahead = in_;
  for (std::uint64_t left = take_varint(ahead); left > 0; --left) {
    if (const TaggedField found = take_tagged_field(ahead); found.tag == tag) {
      inner.in_ = found.bytes;
      return inner;
    }
  }
  return std::nullopt;
}

void Codec::close_tag(std::uint32_t tag, const Codec& inner) {
  elements_left_ = inner.elements_left_;
  if (!reading()) {
    put_varint(tags_, tag);
    put_varint(tags_, inner.out_->size());
    tags_ += *inner.out_;
    ++tag_count_;
  }
}

void Codec::end_tags() {
  if (!flexible_) {
    return;
  }
  if (reading()) {
    for (std::uint64_t left = take_varint(in_); left > 0; --left) {
      take_tagged_field(in_);
    }
    return;
  }
  put_varint(*out_, tag_count_);
  *out_ += tags_;
  tags_.clear();
  tag_count_ = 0;
}

}  // namespace weir::kafka::api
