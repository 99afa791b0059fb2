#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <new>
#include <weir/detail/type.hpp>

namespace weir {

/// A view of a message, timer or fact of any type.
struct ValueView {
  const detail::Type* type = nullptr;
  const void* data = nullptr;

  template <class T>
  static ValueView of(const T& value) {
    return {&detail::type_of<T>, &value};
  }

  template <class T>
  [[nodiscard]] const T* get_if() const {
    return type == &detail::type_of<T> ? static_cast<const T*>(data) : nullptr;
  }

  explicit operator bool() const { return type != nullptr; }
  [[nodiscard]] std::string_view type_name() const { return type != nullptr ? type->name : "none"; }
  [[nodiscard]] std::uint64_t digest() const { return type != nullptr ? type->digest(data) : 0; }
  [[nodiscard]] Description describe(Names names) const;
  /// Whether this record is among those in its fields, at any depth.
  [[nodiscard]] bool holds(const Records& record) const;

  friend bool operator==(ValueView left, ValueView right) {
    if (left.type != right.type || left.type == nullptr || left.type->is_empty) {
      return left.type == right.type;
    }
    return left.type->is_inline ? left.type->equal(left.data, right.data) : compare(left, right) == 0;
  }
  static std::strong_ordering compare(ValueView left, ValueView right);
};

/// Holds a copy of any described value. Small plain ones, as most messages are, need no allocation.
class Value {
 public:
  using ErasedValue = void;

  Value() = default;

  template <class T>
    requires(!std::is_same_v<T, Value> && !std::is_same_v<T, ValueView>)
  Value(T value) : type_(&detail::type_of<T>) {  // NOLINT(*-explicit-*): any message is a Value
    if constexpr (detail::fits_inline<T>) {
      new (storage_.data()) T(value);
    } else {
      set_pointer(detail::make_pooled<T>(std::move(value)));
    }
  }

  Value(const Value& other) : type_(other.type_), storage_(other.storage_) {
    if (on_heap()) {
      set_pointer(type_->clone(other.data()));
    }
  }
  [[gnu::always_inline]] Value(Value&& other) noexcept
      : type_(std::exchange(other.type_, nullptr)), storage_(other.storage_) {}
  Value& operator=(const Value& other) { return *this = Value(other); }
  [[gnu::always_inline]] Value& operator=(Value&& other) noexcept {
    if (this != &other) {
      reset();
      type_ = std::exchange(other.type_, nullptr);
      storage_ = other.storage_;
    }
    return *this;
  }
  [[gnu::always_inline]] ~Value() { reset(); }

  static Value copy_of(ValueView view);

  [[gnu::always_inline]] void reset() {
    if (on_heap()) {
      type_->destroy(pointer());
    }
    type_ = nullptr;
  }

  explicit operator bool() const { return type_ != nullptr; }
  [[nodiscard, gnu::always_inline]] ValueView view() const { return {type_, data()}; }
  [[nodiscard]] bool has_type_of(ValueView other) const { return type_ == other.type; }
  [[nodiscard]] Description describe(Names names) const { return view().describe(names); }

  template <class T>
  [[nodiscard]] const T* get_if() const {
    return view().get_if<T>();
  }
  /// Throws ModelError if the value has another type.
  template <class T>
  [[nodiscard]] const T& as() const {
    expect(detail::type_of<T>);
    return *static_cast<const T*>(data());
  }
  template <class T>
  [[nodiscard]] T& as() {
    expect(detail::type_of<T>);
    return *static_cast<T*>(data());
  }

  [[nodiscard, gnu::always_inline]] const void* data() const { return on_heap() ? pointer() : storage_.data(); }
  [[nodiscard, gnu::always_inline]] void* data() { return on_heap() ? pointer() : storage_.data(); }

  bool operator==(const Value& other) const { return view() == other.view(); }
  std::strong_ordering operator<=>(const Value& other) const { return ValueView::compare(view(), other.view()); }

  void encode_into(detail::Encoder& encoder) const;
  void encode_into(detail::Digester& digester) const { digester(view().digest()); }
  void rename(detail::Renaming renaming);

 private:
  [[nodiscard, gnu::always_inline]] bool on_heap() const { return type_ != nullptr && !type_->is_inline; }
  [[nodiscard, gnu::always_inline]] void* pointer() const {
    void* address = nullptr;
    std::memcpy(static_cast<void*>(&address), storage_.data(), sizeof address);
    return address;
  }
  void set_pointer(void* address) { std::memcpy(storage_.data(), static_cast<void*>(&address), sizeof address); }
  void expect(const detail::Type& type) const {
    if (type_ != &type) {
      throw_not_a(type);
    }
  }
  [[noreturn]] void throw_not_a(const detail::Type& type) const;

  const detail::Type* type_ = nullptr;
  alignas(void*) std::array<std::byte, detail::inline_bytes> storage_{};
};

}  // namespace weir
