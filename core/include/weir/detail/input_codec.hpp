// An input from outside as one line of a failure file: its fields in order, with spaces between them.
#pragma once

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
  ActorId actor();
  /// The rest of the line.
  std::string text();

 private:
  std::string_view rest_;
  Names names_;
};

/// In printable ASCII without quotes, and with no space at either end.
std::string percent_encoded(std::string_view text);
std::string percent_decoded(std::string_view encoded);

/// A string has to be the last field.
template <class T>
void write_input(std::string& line, const T& value, Names names) {
  if constexpr (std::is_same_v<T, ActorId>) {
    line.append(" ").append(value.text(names));
  } else if constexpr (std::is_same_v<T, std::string>) {
    line.append(" ").append(percent_encoded(value));
  } else if constexpr (Scalar<T>) {
    line.append(" ").append(std::to_string(static_cast<std::int64_t>(value)));
  } else if constexpr (Container<T>) {
    write_input(line, value.size(), names);
    for (const auto& element : value) {
      write_input(line, element, names);
    }
  } else if constexpr (Counter<T>) {
    write_input(line, value.value, names);
  } else {
    boost::mp11::mp_for_each<decltype(fields_of(value))>(
        [&](auto field) { write_input(line, value.*field.pointer, names); });
  }
}

template <class T>
void read_input(InputReader& reader, T& value) {
  if constexpr (std::is_same_v<T, ActorId>) {
    value = reader.actor();
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = reader.text();
  } else if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(reader.number(0, boost::mp11::mp_size<boost::describe::describe_enumerators<T>>::value - 1));
  } else if constexpr (Scalar<T>) {
    value = static_cast<T>(reader.number(std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  } else if constexpr (Container<T>) {
    for (std::int64_t left = reader.number(0, std::numeric_limits<std::int32_t>::max()); left > 0; --left) {
      read_input(reader, value.emplace_back());
    }
  } else if constexpr (Counter<T>) {
    read_input(reader, value.value);
  } else {
    boost::mp11::mp_for_each<decltype(fields_of(value))>([&](auto field) { read_input(reader, value.*field.pointer); });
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
