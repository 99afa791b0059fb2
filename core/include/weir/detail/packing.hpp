// Carries a value from one process to another. Both are one program, so the format needs no version.
#pragma once

#include <boost/pfr/core.hpp>
#include <cstring>
#include <weir/detail/encode.hpp>
#include <weir/detail/lasting.hpp>

namespace weir::detail {

template <class T>
concept Bitwise = std::is_scalar_v<T> || is_a<T, std::chrono::duration>;

template <class T>
void pack_into(std::string& bytes, const T& value) {
  if constexpr (Bitwise<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    pack_into(bytes, value.size());
    bytes.append(value);
  } else if constexpr (is_a<T, std::optional>) {
    pack_into(bytes, value.has_value());
    if (value) {
      pack_into(bytes, *value);
    }
  } else if constexpr (is_a<T, std::pair>) {
    pack_into(bytes, value.first);
    pack_into(bytes, value.second);
  } else if constexpr (Container<T>) {
    pack_into(bytes, value.size());
    for (const auto& element : value) {
      pack_into(bytes, element);
    }
  } else {
    boost::pfr::for_each_field(value, [&](const auto& field) { pack_into(bytes, field); });
  }
}

template <class T>
std::string pack(const T& value) {
  std::string bytes;
  pack_into(bytes, value);
  return bytes;
}

/// Takes the value off the front of the bytes.
template <class T>
T unpack_from(std::string_view& bytes) {
  const auto take = [&](std::size_t count) { return std::exchange(bytes, bytes.substr(count)).substr(0, count); };
  T value{};
  if constexpr (Bitwise<T>) {
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = take(unpack_from<std::size_t>(bytes));
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    value = lasting(take(unpack_from<std::size_t>(bytes)));
  } else if constexpr (is_a<T, std::optional>) {
    if (unpack_from<bool>(bytes)) {
      value = unpack_from<typename T::value_type>(bytes);
    }
  } else if constexpr (Container<T>) {
    for (auto left = unpack_from<std::size_t>(bytes); left > 0; --left) {
      if constexpr (Mapped<T>) {
        auto key = unpack_from<typename T::key_type>(bytes);
        value.emplace(std::move(key), unpack_from<typename T::mapped_type>(bytes));
      } else {
        value.push_back(unpack_from<typename T::value_type>(bytes));
      }
    }
  } else {
    boost::pfr::for_each_field(value, [&]<class Field>(Field& field) { field = unpack_from<Field>(bytes); });
  }
  return value;
}

template <class T>
T unpack(std::string_view bytes) {
  return unpack_from<T>(bytes);
}

}  // namespace weir::detail
