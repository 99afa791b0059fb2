#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <weir/errors.hpp>
#include <weir/value.hpp>

namespace weir {

std::uint32_t detail::assign_row(const Type& type) {
  if (const std::uint32_t row = type.row.load(); row != 0) {
    return row;
  }
  static std::mutex mutex;
  static std::uint32_t rows = 0;
  const std::scoped_lock lock(mutex);
  if (type.row.load() == 0) {
    type.row.store(++rows);
  }
  return type.row.load();
}

Description ValueView::describe(Names names) const {
  return type != nullptr ? detail::describe(data, *type->schema, names) : Description{.text = "none"};
}

bool ValueView::holds(const Records& record) const {
  return type != nullptr && std::ranges::any_of(detail::records_in(data, *type->schema),
                                                [&](const Records& held) { return held.contains(record); });
}

std::strong_ordering ValueView::compare(ValueView left, ValueView right) {
  if (!left || !right) {
    return static_cast<bool>(left) <=> static_cast<bool>(right);
  }
  if (left.type != right.type) {
    return std::tie(left.type->name, left.type->identity) <=> std::tie(right.type->name, right.type->identity);
  }
  thread_local detail::Words left_words;
  thread_local detail::Words right_words;
  left_words.clear();
  right_words.clear();
  left.type->encode(left.data, left_words);
  right.type->encode(right.data, right_words);
  return left_words <=> right_words;
}

Value Value::copy_of(ValueView view) {
  Value copy;
  if (view && view.type->is_inline) {
    std::memcpy(copy.storage_.data(), view.data, view.type->size);
  } else if (view) {
    copy.set_pointer(view.type->clone(view.data));
  }
  copy.type_ = view.type;
  return copy;
}

void Value::encode_into(detail::Encoder& encoder) const {
  encoder(type_ != nullptr ? type_->identity : 0);
  if (type_ != nullptr) {
    type_->encode(data(), *encoder.words);
  }
}

void Value::rename(detail::Renaming renaming) {
  if (type_ != nullptr) {
    detail::rename(data(), *type_->schema, renaming);
  }
}

void Value::throw_not_a(const detail::Type& type) const {
  throw ModelError(fmt::format("expected a value of type {}, but it is {}", type.name, view().type_name()));
}

}  // namespace weir
