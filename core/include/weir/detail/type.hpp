#pragma once

#include <atomic>
#include <climits>
#include <cstring>
#include <weir/detail/pool.hpp>
#include <weir/detail/schema.hpp>

namespace weir::detail {

constexpr std::size_t inline_bytes = 40;

template <class T>
constexpr bool fits_inline = sizeof(T) <= inline_bytes && alignof(T) <= alignof(void*) &&
                             std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>;

/// What the engine knows of a user's type.
struct Type {
  std::string_view name;
  /// Tells apart types of one name. Compilers spell templates differently, so no digest has it.
  std::uint64_t identity;
  std::size_t size;
  bool is_inline;
  bool is_empty;
  /// The value itself, for a type whose bytes fit a word and have no padding. Otherwise null.
  std::uint64_t (*as_word)(const void*);
  bool (*equal)(const void*, const void*);  ///< Only of inline types.
  void* (*clone)(const void*);
  void (*destroy)(void*);
  void (*encode)(const void*, Words&);
  std::uint64_t (*digest)(const void*);
  const Schema* schema;
  /// The type's row in handler tables, or 0 while nothing handles it.
  mutable std::atomic<std::uint32_t> row{0};
};

template <class T>
bool inline_values_equal(const void* left, const void* right) {
  if constexpr (std::has_unique_object_representations_v<T>) {
    return std::memcmp(left, right, sizeof(T)) == 0;
  } else if constexpr (fits_inline<T>) {
    // A value encodes to at most a word for each of its bytes, and one for each array's size.
    struct Sink {
      std::array<std::uint64_t, 2 * sizeof(T)> words{};
      std::size_t count = 0;
      void operator()(std::uint64_t word) { words.at(count++) = word; }
    };
    Sink one;
    Sink other;
    encode(*static_cast<const T*>(left), one);
    encode(*static_cast<const T*>(right), other);
    return one.words == other.words;
  } else {
    return false;
  }
}

template <class T>
constexpr auto word_reader() -> std::uint64_t (*)(const void*) {
  if constexpr (std::has_unique_object_representations_v<T> && sizeof(T) <= sizeof(std::uint64_t)) {
    // Piece by piece, since a load of several fields that were just stored would stall the processor.
    return [](const void* value) {
      std::uint64_t word = 0;
      for (std::size_t at = 0; at < sizeof(T); at += alignof(T)) {
        std::uint64_t piece = 0;
        std::memcpy(&piece, static_cast<const std::byte*>(value) + at, alignof(T));
        word |= piece << (at * CHAR_BIT);
      }
      return word;
    };
  }
  return nullptr;
}

template <class T>
inline constinit const Type type_of{
    .name = short_name<T>(),
    .identity = hash_text(full_name<T>()),
    .size = sizeof(T),
    .is_inline = fits_inline<T>,
    .is_empty = std::is_empty_v<T>,
    .as_word = word_reader<T>(),
    .equal = &inline_values_equal<T>,
    .clone = [](const void* value) -> void* { return make_pooled<T>(*static_cast<const T*>(value)); },
    .destroy = &destroy_pooled<T>,
    .encode =
        [](const void* value, Words& words) {
          Encoder encoder{&words};
          encode(*static_cast<const T*>(value), encoder);
        },
    .digest = [](const void* value) { return digest_of(*static_cast<const T*>(value)); },
    .schema = &schema_of<T>,
};

/// Gives the type a row in handler tables if it has none yet.
std::uint32_t assign_row(const Type& type);

}  // namespace weir::detail
