// A stream's descriptor is one message's, without its file, so protobuf's own pool of types cannot take it.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <zerobus.pb.h>

#include <map>

#include "row_reader.hpp"

namespace weir::zerobus {
namespace {

using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedInputStream;

constexpr std::int32_t required_label = 2;
constexpr std::int32_t repeated_label = 3;

class ProtoSchema {
 public:
  explicit ProtoSchema(const pb::Descriptor& root) {
    add_type(root, "");
    for (Type& type : types_) {
      for (auto& [number, field] : type.fields) {
        field.message = type_named(field.type_name, type.path);
      }
    }
  }

  [[nodiscard]] std::string json_of(std::string_view bytes, std::size_t type = 0, std::size_t depth = 0) const {
    const std::map<int, Field>& fields = types_[type].fields;
    std::map<int, std::string> values;
    CodedInputStream input(reinterpret_cast<const std::uint8_t*>(bytes.data()), static_cast<int>(bytes.size()));
    while (const std::uint32_t tag = input.ReadTag()) {
      if (const auto field = fields.find(WireFormatLite::GetTagFieldNumber(tag)); field != fields.end()) {
        read_field(input, tag, field->second, values[field->first], depth);
      } else {
        require(WireFormatLite::SkipField(&input, tag));
      }
    }
    require(input.ConsumedEntireMessage());
    std::vector<std::string> members;
    for (const auto& [number, field] : fields) {
      if (const auto value = values.find(number); value != values.end()) {
        members.push_back(field.name + ":" +
                          (field.label == repeated_label ? "[" + value->second + "]" : value->second));
      } else if (field.label == required_label) {
        refuse_row("it lacks the required field " + field.name);
      }
    }
    return fmt::format("{{{}}}", fmt::join(members, ","));
  }

 private:
  struct Field {
    std::string name;  ///< As JSON.
    std::int32_t label = 0;
    WireFormatLite::FieldType type = WireFormatLite::TYPE_BYTES;
    std::string type_name;
    std::optional<std::size_t> message;
  };
  struct Type {
    std::string path;  ///< Such as ".Order.Item".
    std::map<int, Field> fields;
  };

  static void require(bool fits) {
    if (!fits) {
      refuse_row("it does not fit the stream's descriptor");
    }
  }

  void add_type(const pb::Descriptor& descriptor, const std::string& outer) {
    Type type{outer + "." + descriptor.name()};
    for (const pb::Descriptor::Field& field : descriptor.field()) {
      if (field.type() < 1 || field.type() > WireFormatLite::MAX_FIELD_TYPE ||
          field.type() == WireFormatLite::TYPE_GROUP) {
        throw Refusal(Status::invalid_argument, "descriptor_proto has a field of no usable type");
      }
      type.fields[field.number()] = {json_bytes(field.name()), field.label(),
                                     static_cast<WireFormatLite::FieldType>(field.type()), field.type_name()};
    }
    by_path_[type.path] = types_.size();
    types_.push_back(type);
    for (const pb::Descriptor& nested : descriptor.nested_type()) {
      add_type(nested, type.path);
    }
  }

  /// The package is not known, so the longest path that ends the name wins. A message from elsewhere stays as bytes.
  [[nodiscard]] std::optional<std::size_t> type_named(const std::string& name, std::string scope) const {
    for (; !name.starts_with('.') && !scope.empty(); scope.resize(scope.rfind('.'))) {
      if (const auto found = by_path_.find(fmt::format("{}.{}", scope, name)); found != by_path_.end()) {
        return found->second;
      }
    }
    const std::string whole = name.starts_with('.') ? name : "." + name;
    for (std::size_t dot = 0; dot != std::string::npos && !whole.starts_with(".google.protobuf.");
         dot = whole.find('.', dot + 1)) {
      if (const auto found = by_path_.find(whole.substr(dot)); found != by_path_.end()) {
        return found->second;
      }
    }
    return std::nullopt;
  }

  void read_field(CodedInputStream& input, std::uint32_t tag, const Field& field, std::string& json,
                  std::size_t depth) const {
    const auto add_value = [&](CodedInputStream& from) {
      json.resize(field.label == repeated_label ? json.size() : 0);
      json.append(json.empty() ? "" : ",").append(value_of(from, field, depth));
      require_within_limits(json.size(), depth);
    };
    if (WireFormatLite::GetTagWireType(tag) == WireFormatLite::WireTypeForFieldType(field.type)) {
      add_value(input);
      return;
    }
    std::string packed;
    require(field.label == repeated_label &&
            WireFormatLite::GetTagWireType(tag) == WireFormatLite::WIRETYPE_LENGTH_DELIMITED &&
            WireFormatLite::ReadBytes(&input, &packed));
    CodedInputStream values(reinterpret_cast<const std::uint8_t*>(packed.data()), static_cast<int>(packed.size()));
    while (std::cmp_less(values.CurrentPosition(), packed.size())) {
      add_value(values);
    }
  }

  template <class Number, WireFormatLite::FieldType Declared>
  static Number read(CodedInputStream& input) {
    Number number{};
    require(WireFormatLite::ReadPrimitive<Number, Declared>(&input, &number));
    return number;
  }

  [[nodiscard]] std::string value_of(CodedInputStream& input, const Field& field, std::size_t depth) const {
    using Wire = WireFormatLite;
    switch (field.type) {
      case Wire::TYPE_DOUBLE:
        return json_number(read<double, Wire::TYPE_DOUBLE>(input));
      case Wire::TYPE_FLOAT:
        return json_number(read<float, Wire::TYPE_FLOAT>(input));
      case Wire::TYPE_BOOL:
        return read<bool, Wire::TYPE_BOOL>(input) ? "true" : "false";
      case Wire::TYPE_INT32:
      case Wire::TYPE_ENUM:
        return std::to_string(read<std::int32_t, Wire::TYPE_INT32>(input));
      case Wire::TYPE_INT64:
        return std::to_string(read<std::int64_t, Wire::TYPE_INT64>(input));
      case Wire::TYPE_UINT32:
      case Wire::TYPE_UINT64:
        return std::to_string(read<std::uint64_t, Wire::TYPE_UINT64>(input));
      case Wire::TYPE_SINT32:
      case Wire::TYPE_SINT64:
        return std::to_string(read<std::int64_t, Wire::TYPE_SINT64>(input));
      case Wire::TYPE_FIXED32:
        return std::to_string(read<std::uint32_t, Wire::TYPE_FIXED32>(input));
      case Wire::TYPE_FIXED64:
        return std::to_string(read<std::uint64_t, Wire::TYPE_FIXED64>(input));
      case Wire::TYPE_SFIXED32:
        return std::to_string(read<std::int32_t, Wire::TYPE_SFIXED32>(input));
      case Wire::TYPE_SFIXED64:
        return std::to_string(read<std::int64_t, Wire::TYPE_SFIXED64>(input));
      default:
        return delimited_value_of(input, field, depth);
    }
  }

  [[nodiscard]] std::string delimited_value_of(CodedInputStream& input, const Field& field, std::size_t depth) const {
    std::string bytes;
    require(WireFormatLite::ReadBytes(&input, &bytes));
    require_within_limits(bytes.size(), depth);
    if (field.type == WireFormatLite::TYPE_MESSAGE && field.message) {
      return json_of(bytes, *field.message, depth + 1);
    }
    return field.type == WireFormatLite::TYPE_STRING ? json_text(bytes) : json_bytes(bytes);
  }

  std::vector<Type> types_;
  std::map<std::string, std::size_t> by_path_;
};

}  // namespace

RowReader proto_reader(const std::string& descriptor) {
  pb::Descriptor root;
  if (!root.ParseFromString(descriptor) || root.field().empty()) {
    throw Refusal(Status::invalid_argument, "a PROTO stream needs a descriptor_proto with at least one field");
  }
  return [schema = ProtoSchema(root)](const std::string& record) { return schema.json_of(record); };
}

}  // namespace weir::zerobus
