// Turns any value into words, for hashing and comparing. This is on every hot path, so it is compiled for each type.
#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>
#include <weir/detail/fields.hpp>
#include <weir/detail/hash.hpp>
#include <weir/ids.hpp>

namespace weir::detail {

using Words = std::vector<std::uint64_t>;

template <class T, template <class...> class Template>
constexpr bool is_a = false;
template <template <class...> class Template, class... Argument>
constexpr bool is_a<Template<Argument...>, Template> = true;

template <class T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;
template <class T>
concept Counter = requires { typename T::NumberRep; };
template <class T>
concept Erased = requires { typename T::ErasedValue; };
template <class T>
concept Container = requires(const T& range) {
  range.begin() != range.end();
  range.size();
};
template <class T>
concept Keyed = Container<T> && requires { typename T::key_type; };
template <class T>
concept Mapped = Keyed<T> && requires { typename T::mapped_type; };

template <class T>
consteval void require_struct() {
  static_assert(
      !std::is_pointer_v<T> && !requires { typename T::element_type; },
      "weir: state and messages cannot hold pointers");
  static_assert(!std::is_floating_point_v<T>, "weir: floating point is not repeatable; use integers");
  static_assert(Described<T> || std::is_empty_v<T> || !std::is_class_v<T>,
                "weir: list this type's fields with BOOST_DESCRIBE_STRUCT");
}

template <class T, class Sink>
inline void encode(const T& value, Sink& sink);

template <class T, class Sink, template <class...> class List, class... Field>
inline void encode_fields([[maybe_unused]] const T& value, [[maybe_unused]] Sink& sink, List<Field...> /*fields*/) {
  (encode(value.*Field::pointer, sink), ...);
}

/// Gives `sink` a run of words that is the same for two values of a type only if they are equal.
template <class T, class Sink>
inline void encode(const T& value, Sink& sink) {
  if constexpr (std::is_same_v<T, char>) {
    sink(static_cast<unsigned char>(value));
  } else if constexpr (Scalar<T>) {
    sink(static_cast<std::uint64_t>(value));
  } else if constexpr (Counter<T>) {
    encode(value.value, sink);
  } else if constexpr (is_a<T, std::chrono::duration>) {
    encode(value.count(), sink);
  } else if constexpr (std::is_same_v<T, StreamId>) {
    sink(std::uint64_t{value.owner.index} << 48U | std::uint64_t{value.incarnation} << 32U | value.number);
  } else if constexpr (std::is_same_v<T, Records>) {
    encode(value.stream, sink);
    sink(std::uint64_t{value.first} << 32U | value.count);
  } else if constexpr (Erased<T>) {
    value.encode_into(sink);
  } else if constexpr (is_a<T, std::optional>) {
    sink(value ? 1U : 0U);
    if (value) {
      encode(*value, sink);
    }
  } else if constexpr (is_a<T, std::variant>) {
    sink(value.index());
    std::visit([&](const auto& held) { encode(held, sink); }, value);
  } else if constexpr (is_a<T, std::pair>) {
    encode(value.first, sink);
    encode(value.second, sink);
  } else if constexpr (Container<T>) {
    static_assert(!requires { typename T::hasher; }, "weir: hash order is not repeatable; use a sorted container");
    sink(value.size());
    for (const typename T::value_type& element : value) {
      encode(element, sink);
    }
  } else {
    require_struct<T>();
    if constexpr (Described<T>) {
      encode_fields(value, sink, fields_of(value));
    }
  }
}

struct Digester {
  std::uint64_t digest;
  void operator()(std::uint64_t word) { digest = fold(digest, word); }
};

struct Encoder {
  Words* words;
  /// Out of line, since a vector's growth would be compiled again for every field.
  void operator()(std::uint64_t word) const;
};

template <class T>
std::uint64_t digest_of(const T& value) {
  constexpr std::uint64_t start = hash_text(short_name<T>());
  Digester digester{start};
  encode(value, digester);
  return digester.digest;
}

}  // namespace weir::detail
