#include <fmt/format.h>
#include <fmt/ranges.h>

#include <weir/detail/check.hpp>
#include <weir/detail/plain_world.hpp>
#include <weir/errors.hpp>

namespace weir {
namespace {

using detail::PlainStep;
using detail::PlainWorld;

// Names and values are the user's text, and must stay text.
std::string label(const std::vector<std::string>& lines) {
  std::string quoted = "\"";
  for (const std::string& line : lines) {
    for (const char letter : line) {
      if (letter == '"' || letter == '\\') {
        quoted += '\\';
      }
      quoted += letter == '&' ? "&amp;" : std::string(1, letter == '\n' ? ' ' : letter);
    }
    quoted += "\\l";
  }
  return quoted + '"';
}

std::vector<std::string> lines_of(const PlainWorld& world) {
  const detail::Layout& layout = *world.layout;
  const Names names = layout.system().names();
  std::vector<std::string> lines;
  for (const detail::Cell cell : layout.sources()) {
    const Value& value = world.cells[cell];
    if (const auto* actor = value.get_if<detail::ActorCell>()) {
      lines.push_back(
          fmt::format("{}: {}", layout.text(cell), actor->state ? actor->state.describe(names).line() : "down"));
    } else if (const auto* datagrams = value.get_if<detail::DatagramCell>();
               datagrams != nullptr && value != layout.blank()[cell]) {
      std::vector<std::string> messages;
      const auto add = [&](const detail::InFlightMessage& in_flight) {
        messages.push_back(in_flight.message.describe(names).line());
      };
      std::ranges::for_each(datagrams->queue, add);
      std::ranges::for_each(datagrams->unordered, add);
      lines.push_back(fmt::format("{}: {}", layout.text(cell), fmt::join(messages, ", ")));
    } else if (value != layout.blank()[cell]) {
      lines.push_back(fmt::format("{}: {}", layout.text(cell), value.describe(names).line()));
    }
  }
  return lines;
}

std::string caption(const Step& step) {
  const std::string action = step.actor.empty() ? step.action : step.actor + ": " + step.action;
  return step.choices.empty() ? action : fmt::format("{} [{}]", action, fmt::join(step.choices, ", "));
}

}  // namespace

std::string state_graph_dot(const System& system, const FaultRules& rules, const Bounds& bounds) {
  const detail::Layout layout(system, rules, bounds);
  std::string dot =
      "digraph states {\n  node [shape=box, fontname=monospace, fontsize=9];\n"
      "  edge [fontname=monospace, fontsize=8];\n  s0 [shape=point];\n";
  std::vector<PlainWorld> worlds{PlainWorld::blank(layout)};
  std::map<detail::Words, std::size_t> numbers;
  std::size_t violations = 0;
  for (std::size_t from = 0; from < worlds.size(); ++from) {
    for (PlainStep& step : worlds[from].steps()) {
      const std::string edge = fmt::format("label={}{}", label({caption(step.name)}),
                                           step.fairness == detail::Fairness::optional ? ", style=dashed" : "");
      if (const std::optional<Violation>& violation = step.observations.violation) {
        dot += fmt::format("  v{0} [color=red, label={1}];\n  s{2} -> v{0} [color=red, {3}];\n", violations++,
                           label({violation->property, violation->sentence}), from, edge);
      } else if (!step.is_cut_off()) {
        const auto [known, is_new] = numbers.try_emplace(step.next.key(), worlds.size());
        if (is_new) {
          dot += fmt::format("  s{} [label={}{}];\n", known->second, label(lines_of(step.next)),
                             step.next.is_done() ? ", peripheries=2" : "");
          worlds.push_back(std::move(step.next));
        }
        dot += fmt::format("  s{} -> s{} [{}];\n", from, known->second, edge);
      }
    }
    if (numbers.size() > max_dot_states) {
      throw InputError(
          fmt::format("the state graph has more than {} states, which is too many to draw", max_dot_states));
    }
  }
  return dot + "}\n";
}

}  // namespace weir
