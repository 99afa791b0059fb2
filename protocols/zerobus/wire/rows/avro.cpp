// Avro's binary encoding, read by the writer's schema. A union's value stands bare, and a logical type as its base.
#include <bit>

#include <map>
#include <nlohmann/json.hpp>

#include "row_reader.hpp"

namespace weir::zerobus {
namespace {

class Datum {
 public:
  explicit Datum(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool is_at_end() const { return rest_.empty(); }

  static void require(bool fits) {
    if (!fits) {
      refuse_row("it does not fit the stream's Avro schema");
    }
  }

  std::string_view take(std::int64_t count) {
    require(count >= 0 && std::cmp_less_equal(count, rest_.size()));
    const auto size = static_cast<std::size_t>(count);
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  /// Seven bits to a byte, with the sign in the lowest.
  std::int64_t number() {
    std::uint64_t bits = 0;
    for (unsigned shift = 0;; shift += 7) {
      require(shift < 64);
      const auto byte = static_cast<unsigned char>(take(1).front());
      bits |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) {
        return static_cast<std::int64_t>((bits >> 1U) ^ -(bits & 1U));
      }
    }
  }

  std::size_t index_below(std::size_t count) {
    const std::int64_t index = number();
    require(index >= 0 && std::cmp_less(index, count));
    return static_cast<std::size_t>(index);
  }

  template <class Real>
  Real real() {
    static_assert(std::endian::native == std::endian::little);
    std::array<char, sizeof(Real)> bytes{};
    take(bytes.size()).copy(bytes.data(), bytes.size());
    return std::bit_cast<Real>(bytes);
  }

 private:
  std::string_view rest_;
};

class AvroSchema {
 public:
  explicit AvroSchema(const nlohmann::json& root) {
    for (const Kind kind :
         {Kind::null, Kind::boolean, Kind::whole, Kind::single, Kind::real, Kind::bytes, Kind::text}) {
      types_.push_back({kind});
    }
    root_ = add(root, "", 0);
    if (types_[root_].kind != Kind::record) {
      refuse_schema();
    }
  }

  [[nodiscard]] std::string json_of(std::string_view bytes) const {
    Datum datum(bytes);
    std::string json;
    read(datum, types_[root_], json, 0);
    Datum::require(datum.is_at_end());
    return json;
  }

  [[noreturn]] static void refuse_schema() {
    throw Refusal(Status::invalid_argument, "avro_schema_json must be a valid Avro record schema");
  }

 private:
  enum class Kind : std::uint8_t {
    null,
    boolean,
    whole,
    single,
    real,
    bytes,
    text,
    record,
    symbol,
    array,
    map,
    choice,
    fixed
  };
  struct Type {
    Kind kind = Kind::null;
    std::vector<std::size_t> parts;
    std::vector<std::string> names;  ///< Of fields or symbols, as JSON.
    std::int64_t size = 0;
  };

  std::size_t add(const nlohmann::json& schema, const std::string& space, std::size_t depth) {
    if (depth > deepest_row) {
      refuse_schema();
    }
    if (schema.is_string()) {
      const auto& name = schema.get_ref<const std::string&>();
      return named_.contains(space + "." + name) ? named_.at(space + "." + name) : named_.at(name);
    }
    const std::map<nlohmann::json, Kind> kinds{{"record", Kind::record},
                                               {"enum", Kind::symbol},
                                               {"array", Kind::array},
                                               {"map", Kind::map},
                                               {"fixed", Kind::fixed}};
    if (!schema.is_array() && !(schema.at("type").is_string() && kinds.contains(schema.at("type")))) {
      return add(schema.at("type"), space, depth + 1);
    }
    const std::size_t index = types_.size();
    types_.push_back({schema.is_array() ? Kind::choice : kinds.at(schema.at("type"))});
    Type type = described(schema, index, space, depth);
    types_[index] = std::move(type);
    return index;
  }

  Type described(const nlohmann::json& schema, std::size_t index, std::string space, std::size_t depth) {
    Type type = types_[index];
    if (type.kind == Kind::choice) {
      for (const nlohmann::json& branch : schema) {
        type.parts.push_back(add(branch, space, depth + 1));
      }
      return type;
    }
    if (type.kind == Kind::array || type.kind == Kind::map) {
      type.parts = {add(schema.at(type.kind == Kind::array ? "items" : "values"), space, depth + 1)};
      return type;
    }
    std::string name = schema.at("name").get<std::string>();
    if (name.find('.') == std::string::npos) {
      const auto own_space = schema.find("namespace");
      name = (own_space != schema.end() && own_space->is_string() ? own_space->get<std::string>() : space) + "." + name;
    }
    named_[name] = index;
    space = name.substr(0, name.rfind('.'));
    if (type.kind == Kind::fixed) {
      type.size = schema.at("size").get<std::int64_t>();
      return type;
    }
    for (const nlohmann::json& part : schema.at(type.kind == Kind::record ? "fields" : "symbols")) {
      type.names.push_back(json_text((type.kind == Kind::record ? part.at("name") : part).get<std::string>()));
      if (type.kind == Kind::record) {
        type.parts.push_back(add(part.at("type"), space, depth + 1));
      }
    }
    return type;
  }

  // They come in blocks. A negative count is followed by the block's size.
  void read_items(Datum& datum, const Type& type, std::string& json, std::size_t depth) const {
    json += type.kind == Kind::map ? '{' : '[';
    std::string_view separator;
    while (const std::int64_t count = datum.number()) {
      if (count < 0) {
        datum.number();
      }
      for (std::int64_t item = 0; item != count; item += count < 0 ? -1 : 1) {
        json += std::exchange(separator, ",");
        json += type.kind == Kind::map ? json_text(datum.take(datum.number())) + ":" : "";
        read(datum, types_[type.parts.front()], json, depth + 1);
      }
    }
    json += type.kind == Kind::map ? '}' : ']';
  }

  void read(Datum& datum, const Type& type, std::string& json, std::size_t depth) const {
    require_within_limits(json.size(), depth);
    if (type.kind == Kind::record) {
      json += '{';
      for (std::size_t field = 0; field < type.parts.size(); ++field) {
        json.append(field == 0 ? "" : ",").append(type.names[field]).append(":");
        read(datum, types_[type.parts[field]], json, depth + 1);
      }
      json += '}';
    } else if (type.kind == Kind::choice) {
      read(datum, types_[type.parts[datum.index_below(type.parts.size())]], json, depth + 1);
    } else if (type.kind == Kind::array || type.kind == Kind::map) {
      read_items(datum, type, json, depth);
    } else {
      json += scalar_of(datum, type);
    }
  }

  static std::string scalar_of(Datum& datum, const Type& type) {
    switch (type.kind) {
      case Kind::boolean:
        return datum.take(1).front() != 0 ? "true" : "false";
      case Kind::whole:
        return std::to_string(datum.number());
      case Kind::single:
        return json_number(datum.real<float>());
      case Kind::real:
        return json_number(datum.real<double>());
      case Kind::bytes:
        return json_bytes(datum.take(datum.number()));
      case Kind::text:
        return json_text(datum.take(datum.number()));
      case Kind::symbol:
        return type.names[datum.index_below(type.names.size())];
      case Kind::fixed:
        return json_bytes(datum.take(type.size));
      default:
        return "null";
    }
  }

  std::vector<Type> types_;
  std::map<std::string, std::size_t> named_{{"null", 0},  {"boolean", 1}, {"int", 2},   {"long", 2},
                                            {"float", 3}, {"double", 4},  {"bytes", 5}, {"string", 6}};
  std::size_t root_ = 0;
};

}  // namespace

RowReader avro_reader(const std::string& schema) {
  try {
    return [known = AvroSchema(nlohmann::json::parse(schema))](const std::string& record) {
      return known.json_of(record);
    };
  } catch (const nlohmann::json::exception&) {
    AvroSchema::refuse_schema();
  } catch (const std::out_of_range&) {
    AvroSchema::refuse_schema();
  }
}

}  // namespace weir::zerobus
