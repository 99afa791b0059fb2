// Describing a value and renaming the actors in it are rare, so a type only says what its parts are, and one
// interpreter does the rest. That keeps each actor cheap to compile.
#pragma once

#include <boost/describe/enum_to_string.hpp>
#include <functional>
#include <iterator>
#include <weir/detail/description.hpp>
#include <weir/detail/encode.hpp>

namespace weir::detail {

struct Renaming {
  std::span<const ActorId> actors;  ///< The new id of each, indexed by its old id. Empty if all keep theirs.
  /// Gives the new slot of each connection, in the order in which they stand. Null if all keep theirs.
  const std::function<std::uint16_t(ConnectionId)>* slot_of = nullptr;
};

struct Schema;

class PartVisitor {
 public:
  /// Only a struct's fields have labels.
  virtual void visit(const char* label, const void* part, const Schema& schema) = 0;

  /// Of a longer list only both ends are visited.
  std::size_t most_elements = std::numeric_limits<std::size_t>::max();
  std::size_t left_out = 0;

 protected:
  ~PartVisitor() = default;
};

struct Schema {
  /// A wrapper, such as an optional or a variant, stands for its one part.
  enum class Kind : std::uint8_t { leaf, record, list, map, wrapper, records };

  Kind kind = Kind::leaf;
  std::string_view name;
  void (*for_each_part)(const void*, PartVisitor&) = nullptr;
  // Each of these takes the place of a walk over the parts.
  std::string (*text)(const void*, Names) = nullptr;
  Description (*describe)(const void*, Names) = nullptr;
  void (*rename)(void*, Renaming) = nullptr;
  std::size_t plain_size = 0;  ///< Unless 0, the value is these bytes and nothing else.
};

/// Calls `visit(label, part, schema)` for each part, and gives the number that it left out of a list's middle.
template <class Visit>
std::size_t for_each_part(const void* value, const Schema& schema, Visit visit,
                          std::size_t most_elements = std::numeric_limits<std::size_t>::max()) {
  struct Visitor final : PartVisitor {
    explicit Visitor(Visit& given) : target(&given) {}
    void visit(const char* label, const void* part, const Schema& of_part) override { (*target)(label, part, of_part); }
    Visit* target;
  } visitor(visit);
  visitor.most_elements = most_elements;
  if (schema.for_each_part != nullptr) {
    schema.for_each_part(value, visitor);
  }
  return visitor.left_out;
}

Description describe(const void* value, const Schema& schema, Names names);
void rename(void* value, const Schema& schema, Renaming renaming);
/// The records that the value holds, at any depth.
std::vector<Records> records_in(const void* value, const Schema& schema);

/// Describing a whole log at every step of a trace would take quadratic time, so a trace lowers this.
inline constinit thread_local std::size_t most_elements_described = std::numeric_limits<std::size_t>::max();

std::string duration_text(Duration duration);
std::string integer_text(std::int64_t value);
std::string integer_text(std::uint64_t value);

template <class T>
consteval Schema make_schema();

template <class T>
inline constexpr Schema schema_of = make_schema<T>();

template <class T>
concept HasText = requires(const T& value, Names names) { value.text(names); };

template <class T>
[[gnu::cold]] std::string text_of_leaf(const void* address, Names names) {
  const T& value = *static_cast<const T*>(address);
  if constexpr (HasText<T>) {
    return value.text(names);
  } else if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (boost::describe::has_describe_enumerators<T>::value) {
    return boost::describe::enum_to_string(value, "?");
  } else if constexpr (Scalar<T>) {
    return integer_text(static_cast<std::conditional_t<std::is_unsigned_v<T>, std::uint64_t, std::int64_t>>(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    return '"' + value + '"';
  } else {
    return duration_text(std::chrono::duration_cast<Duration>(value));
  }
}

template <class Part>
void visit_part(PartVisitor& visitor, const char* label, const Part& part) {
  visitor.visit(label, &part, schema_of<Part>);
}

template <class T, template <class...> class List, class... Field>
void visit_fields([[maybe_unused]] PartVisitor& visitor, [[maybe_unused]] const T& value, List<Field...> /*fields*/) {
  (visit_part(visitor, Field::name, value.*Field::pointer), ...);
}

template <class T>
[[gnu::cold]] void visit_parts(const void* address, PartVisitor& visitor) {
  const T& value = *static_cast<const T*>(address);
  if constexpr (Counter<T>) {
    visit_part(visitor, "", value.value);
  } else if constexpr (is_a<T, std::optional>) {
    if (value) {
      visit_part(visitor, "", *value);
    }
  } else if constexpr (is_a<T, std::variant>) {
    std::visit([&](const auto& held) { visit_part(visitor, "", held); }, value);
  } else if constexpr (is_a<T, std::pair>) {
    visit_part(visitor, "", value.first);
    visit_part(visitor, "", value.second);
  } else if constexpr (Container<T>) {
    const std::size_t at_each_end = visitor.most_elements / 2;
    visitor.left_out = value.size() > visitor.most_elements ? value.size() - (2 * at_each_end) : 0;
    std::size_t visited = 0;
    for (auto element = value.begin(); element != value.end(); ++element) {
      if (visited++ == at_each_end && visitor.left_out > 0) {
        if constexpr (std::bidirectional_iterator<decltype(element)>) {
          element = std::ranges::prev(value.end(), static_cast<std::ptrdiff_t>(at_each_end));
        } else {
          for (std::size_t left = visitor.left_out; left > 0; --left) {
            ++element;
          }
        }
      }
      visit_part<typename T::value_type>(visitor, "", *element);
    }
  } else if constexpr (Described<T>) {
    visit_fields(visitor, value, fields_of(value));
  }
}

// Keys decide the order, so a sorted container is built anew.
template <Keyed T>
[[gnu::cold]] void rename_keys(void* address, Renaming renaming) {
  T& container = *static_cast<T*>(address);
  T renamed;
  for (const auto& element : container) {
    if constexpr (Mapped<T>) {
      std::pair<typename T::key_type, typename T::mapped_type> entry = element;
      rename(&entry, schema_of<decltype(entry)>, renaming);
      // Symmetry's signatures give many actors one name. Which value is kept must not depend on their order.
      if constexpr (requires { renamed.at(entry.first); }) {
        if (renamed.count(entry.first) > 0 && digest_of(entry.second) < digest_of(renamed.at(entry.first))) {
          renamed.erase(entry.first);
        }
      }
      renamed.insert(std::move(entry));
    } else {
      typename T::key_type key = element;
      rename(&key, schema_of<decltype(key)>, renaming);
      renamed.insert(std::move(key));
    }
  }
  container = std::move(renamed);
}

template <class T>
consteval Schema::Kind kind_of() {
  if constexpr (std::is_same_v<T, Records>) {
    return Schema::Kind::records;
  } else if constexpr (Counter<T> || is_a<T, std::optional> || is_a<T, std::variant>) {
    return Schema::Kind::wrapper;
  } else if constexpr (Container<T> || is_a<T, std::pair>) {
    return Mapped<T> ? Schema::Kind::map : Schema::Kind::list;
  } else {
    return Schema::Kind::record;
  }
}

template <class T>
consteval Schema make_schema() {
  constexpr std::size_t plain_size = std::has_unique_object_representations_v<T> ? sizeof(T) : 0;
  if constexpr (Scalar<T> || is_a<T, std::chrono::duration> || std::is_same_v<T, std::string>) {
    return {.text = &text_of_leaf<T>, .plain_size = plain_size};
  } else if constexpr (Erased<T>) {
    return {.describe = [](const void* value, Names names) { return static_cast<const T*>(value)->describe(names); },
            .rename = [](void* value, Renaming renaming) { static_cast<T*>(value)->rename(renaming); }};
  } else {
    Schema schema{
        .kind = kind_of<T>(), .name = short_name<T>(), .for_each_part = &visit_parts<T>, .plain_size = plain_size};
    if constexpr (HasText<T>) {
      schema.text = &text_of_leaf<T>;
    }
    if constexpr (Keyed<T>) {
      schema.rename = &rename_keys<T>;
    }
    return schema;
  }
}

}  // namespace weir::detail
