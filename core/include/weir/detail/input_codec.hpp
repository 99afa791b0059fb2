// An input from outside as one line of a failure file: its fields in order, with spaces between them.
#pragma once

#include <boost/describe/enumerators.hpp>
#include <utility>
#include <weir/value.hpp>

namespace weir::detail {

/// Takes words off the front of a line. It throws InputError, without a place.
class InputReader {
 public:
  InputReader(std::string_view line, Names names) : rest_(line), names_(names) {}

  [[nodiscard]] bool is_at_end() const { return rest_.empty(); }
  std::string_view word();
  std::int64_t number(std::int64_t least, std::int64_t most);
  std::uint64_t unsigned_number(std::uint64_t most);
  /// How many elements follow.
  std::size_t count();
  /// Gives the place of the number among those that are allowed.
  std::size_t choice(std::span<const std::int64_t> allowed);
  ActorId actor();
  /// A text that is the last field takes the rest of the line.
  std::string text(bool is_last);

 private:
  std::string_view rest_;
  Names names_;
};

/// In printable ASCII without quotes, and with no space at either end.
std::string percent_encoded(std::string_view text);
std::string percent_decoded(std::string_view encoded);
/// As `percent_encoded`, but without any space, and never empty.
std::string encoded_as_word(std::string_view text);

template <class T, class Visit>
void for_each_field(T& value, bool is_last, Visit visit) {
  using List = decltype(fields_of(value));
  std::size_t left = boost::mp11::mp_size<List>::value;
  boost::mp11::mp_for_each<List>([&](auto field) { visit(value.*field.pointer, --left == 0 && is_last); });
}

template <class T>
void write_input(std::string& line, const T& value, Names names, bool is_last = true) {
  const auto write = [&](const auto& part, bool is_last_part) { write_input(line, part, names, is_last_part); };
  if constexpr (std::is_same_v<T, ActorId>) {
    line.append(" ").append(value.text(names));
  } else if constexpr (std::is_same_v<T, std::string>) {
    line.append(" ").append(is_last ? percent_encoded(value) : encoded_as_word(value));
  } else if constexpr (std::is_enum_v<T>) {
    write(static_cast<std::int64_t>(value), is_last);
  } else if constexpr (Scalar<T>) {
    line.append(" ").append(std::to_string(+value));
  } else if constexpr (Counter<T>) {
    write(value.value, is_last);
  } else if constexpr (is_a<T, std::chrono::duration>) {
    write(value.count(), is_last);
  } else if constexpr (is_a<T, std::optional>) {
    write(value.has_value(), false);
    if (value) {
      write(*value, is_last);
    }
  } else if constexpr (is_a<T, std::variant>) {
    write(value.index(), false);
    std::visit([&](const auto& held) { write(held, is_last); }, value);
  } else if constexpr (is_a<T, std::pair>) {
    write(value.first, false);
    write(value.second, is_last);
  } else if constexpr (Container<T>) {
    write(value.size(), false);
    for (const auto& element : value) {
      write(element, false);
    }
  } else {
    for_each_field(value, is_last, write);
  }
}

template <class Enum, template <class...> class List, class... Word>
Enum read_enumerator(InputReader& reader, List<Word...> /*words*/) {
  return std::array{Word::value...}.at(reader.choice(std::array{static_cast<std::int64_t>(Word::value)...}));
}

template <class T>
void read_input(InputReader& reader, T& value, bool is_last = true) {
  const auto read = [&](auto& part, bool is_last_part) { read_input(reader, part, is_last_part); };
  if constexpr (std::is_same_v<T, ActorId>) {
    value = reader.actor();
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = reader.text(is_last);
  } else if constexpr (std::is_enum_v<T>) {
    value = read_enumerator<T>(reader, boost::describe::describe_enumerators<T>{});
  } else if constexpr (std::is_unsigned_v<T>) {
    value = static_cast<T>(reader.unsigned_number(std::numeric_limits<T>::max()));
  } else if constexpr (Scalar<T>) {
    value = static_cast<T>(reader.number(std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  } else if constexpr (Counter<T>) {
    read(value.value, is_last);
  } else if constexpr (is_a<T, std::chrono::duration>) {
    typename T::rep count{};
    read(count, is_last);
    value = T(count);
  } else if constexpr (is_a<T, std::optional>) {
    value.reset();
    if (reader.unsigned_number(1) == 1) {
      read(value.emplace(), is_last);
    }
  } else if constexpr (is_a<T, std::variant>) {
    constexpr std::size_t size = std::variant_size_v<T>;
    boost::mp11::mp_with_index<size>(reader.unsigned_number(size - 1), [&](auto index) {
      read(value.template emplace<decltype(index)::value>(), is_last);
    });
  } else if constexpr (is_a<T, std::pair>) {
    read(value.first, false);
    read(value.second, is_last);
  } else if constexpr (Container<T>) {
    value.clear();
    for (std::size_t left = reader.count(); left > 0; --left) {
      read(value.emplace_back(), false);
    }
  } else {
    for_each_field(value, is_last, read);
  }
}

struct InputCodec {
  const Type* type = nullptr;
  void (*write)(std::string& line, const Value& input, Names names) = nullptr;
  Value (*read)(InputReader& reader) = nullptr;

  template <class T>
  static InputCodec of() {
    return {&type_of<T>,
            [](std::string& line, const Value& input, Names names) { write_input(line, input.as<T>(), names); },
            [](InputReader& reader) {
              T input{};
              read_input(reader, input);
              return Value(std::move(input));
            }};
  }
};

}  // namespace weir::detail
