// Where a search's states come from, for whoever has to make them fewer.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/unordered/unordered_flat_set.hpp>

#include "growth.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t most_cells_named = 4;
constexpr std::size_t most_fields_named = 3;
constexpr Id most_values_sampled = 5000;

using Variety = std::map<std::string, boost::unordered_flat_set<std::uint64_t>>;

/// An actor's or a monitor's fields, or the kinds of message on a link.
void add_parts(const Layout& layout, const Value& value, Variety& variety) {
  const Names names = layout.system().names();
  const auto add = [&](std::string part, const Description& held) {
    variety[std::move(part)].insert(hash_text(held.line()));
  };
  const auto add_messages = [&](const auto& messages) {
    for (const InFlightMessage& one : messages) {
      add(std::string(one.message.view().type_name()), one.message.describe(names));
    }
  };
  if (const auto* const datagrams = value.get_if<DatagramCell>()) {
    add_messages(datagrams->queue);
    add_messages(datagrams->unordered);
  } else if (const auto* const connection = value.get_if<ConnectionCell>()) {
    add_messages(connection->opener.inbound);
    add_messages(connection->acceptor.inbound);
  } else {
    const auto* const actor = value.get_if<ActorCell>();
    for (const Description& field : (actor != nullptr ? actor->state : value).describe(names).parts) {
      add(field.label, field);
    }
    if (actor != nullptr) {
      add("its timers", describe(&actor->timers, schema_of<decltype(actor->timers)>, names));
    }
  }
}

std::string parts_text(const Layout& layout, const Interner& interner, Cell cell) {
  Variety variety;
  const Id count = interner.count(cell);
  const Id stride = 1 + (count / most_values_sampled);
  for (Id id = 0; id < count; id += stride) {
    add_parts(layout, interner.value(cell, id), variety);
  }
  std::multimap<std::size_t, std::string_view, std::greater<>> ranked;
  for (const auto& [part, values] : variety) {
    ranked.emplace(values.size(), part);
  }
  std::vector<std::string> parts;
  for (const auto& [values, part] : ranked) {
    if (values > 1 && parts.size() < most_fields_named) {
      parts.push_back(fmt::format("{} {}{}", part, stride > 1 ? "at least " : "", values));
    }
  }
  return parts.empty() ? "" : fmt::format(" ({})", fmt::join(parts, ", "));
}

std::string_view advice_for(const Layout& layout, const CellName& name) {
  switch (name.kind) {
    case CellKind::actor:
      return "bound its fields with System::constrain, and clear those that it no longer needs";
    case CellKind::disk:
      return "bound what is stored, and since a log keeps all its history, use Context::store for what is only "
             "replaced";
    case CellKind::datagrams:
      return layout.link(name).is_set ? "a set keeps every message, so send fewer kinds, or bound their fields"
                                      : "make it a set with Link::is_set, or lower --queue-bound";
    case CellKind::connection:
      return "lower --queue-bound, or try --late-links 1";
    case CellKind::monitor:
      return "let it forget what can no longer matter, or state the property with System::invariant";
    default:
      return "allow fewer faults";
  }
}

}  // namespace

std::vector<std::string> census_of(const Layout& layout, const Interner& interner) {
  std::multimap<Id, Cell, std::greater<>> ranked;
  for (Cell cell = 0; cell < layout.size(); ++cell) {
    ranked.emplace(interner.count(cell), cell);
  }
  // Its twins would say the same again.
  std::set<std::pair<CellKind, const Type*>> told;
  std::vector<std::string> sentences;
  for (const auto& [count, cell] : ranked) {
    const CellName& name = layout.name(cell);
    const Type* const type = name.kind == CellKind::actor ? layout.system().actor(name.first).initial.view().type
                                                          : layout.blank()[cell].view().type;
    if (count > 4 && sentences.size() < most_cells_named && told.emplace(name.kind, type).second) {
      sentences.push_back(fmt::format("{}{} has had {} distinct values{}; {}", layout.is_link(cell) ? "the link " : "",
                                      layout.text(cell), count, parts_text(layout, interner, cell),
                                      advice_for(layout, name)));
    }
  }
  return sentences;
}

}  // namespace weir::detail
