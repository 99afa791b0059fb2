#include <fmt/format.h>

#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>
#include <weir/formats/recording.hpp>

namespace weir::tools {
namespace {

constexpr Duration latest_input = std::chrono::years(100);

OutsideInput read_outside_input(std::string_view line, Duration earliest, const detail::WireProtocol& wire,
                                const System& system) {
  detail::InputReader reader(line, system.names());
  OutsideInput input{.at = Duration(reader.number(earliest.count(), latest_input.count()))};
  input.from = reader.actor();
  input.to = reader.actor();
  const detail::InputCodec& codec = detail::find_named(wire.inputs, {std::string(reader.word()), {}}, "input",
                                                       [](const detail::InputCodec& one) { return one.type->name; });
  input.input = codec.read(reader);
  if (!reader.is_at_end()) {
    throw InputError("this input has too many fields");
  }
  if (!input.to || system.actor(input.to).handlers->find(*codec.type) == nullptr) {
    throw InputError(fmt::format("{} takes no {}", input.to.text(system.names()), codec.type->name));
  }
  return input;
}

}  // namespace

std::string recording_text(const Recording& inputs, const detail::WireProtocol& wire, Names names) {
  std::string text = "# What the programs did: microseconds, from, to, the input and its fields.\ninputs = [\n";
  for (const auto& [at, to, from, input] : inputs) {
    const detail::InputCodec& codec = *std::ranges::find(wire.inputs, input.view().type, &detail::InputCodec::type);
    text += fmt::format("  \"{} {} {} {}", at.count(), from.text(names), to.text(names), codec.type->name);
    codec.write(text, input, names);
    text += "\",\n";
  }
  return text + "]\n";
}

Recording read_recording(const Entry& list, const detail::WireProtocol& wire, const System& system) {
  Recording inputs;
  for (const Entry& entry : list.list()) {
    const Sourced& line = entry.scalar();
    try {
      inputs.push_back(read_outside_input(line.text, inputs.empty() ? Duration{} : inputs.back().at, wire, system));
    } catch (const InputError& error) {
      detail::refuse(line.where, error.what());
    }
  }
  return inputs;
}

}  // namespace weir::tools
