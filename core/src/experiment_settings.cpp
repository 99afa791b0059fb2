// The values of one run: what is pinned, what a seed draws, and what single actors have of their own.
#include <fmt/format.h>

#include <deque>
#include <weir/detail/experiment.hpp>
#include <weir/detail/random.hpp>
#include <weir/detail/spelling.hpp>

namespace weir {
namespace {

/// `producer-1.acks`, taken apart.
struct OwnName {
  const Setting* count;
  std::uint32_t rank;
  std::string_view actor;
  std::string_view setting;
};

std::optional<OwnName> parse_own_name(const Protocol& protocol, std::string_view name) {
  const std::string_view actor = name.substr(0, name.find('.'));
  const std::string_view role = actor.substr(0, actor.rfind('-'));
  const auto count = std::ranges::find(protocol.settings, role, &Setting::counts);
  if (role.empty() || count == protocol.settings.end() || role == actor || actor == name) {
    return std::nullopt;
  }
  const std::optional<std::uint64_t> rank = detail::parse_count(actor.substr(role.size() + 1));
  if (!rank || std::cmp_greater_equal(*rank, count->most) || actor != fmt::format("{}-{}", role, *rank)) {
    return std::nullopt;
  }
  return OwnName{&*count, static_cast<std::uint32_t>(*rank), actor, name.substr(actor.size() + 1)};
}

/// The indexes of an actor's own setting, and of the one that it stands in for.
struct OwnAndShared {
  std::size_t own;
  std::size_t shared;
};

bool is_per_actor(const Setting& setting, std::string_view role) { return std::ranges::count(setting.roles, role) > 0; }

std::size_t index_in(const Protocol& protocol, const Setting& setting) {
  return static_cast<std::size_t>(&setting - protocol.settings.data());
}

const Setting& listed_setting(const Protocol& protocol, const Sourced& name) {
  return detail::find_named(protocol.settings, name, fmt::format("{} setting", protocol.name), &Setting::name);
}

}  // namespace

const Setting& detail::setting_named(const Protocol& protocol, const Sourced& name) {
  const std::optional<OwnName> own = parse_own_name(protocol, name.text);
  const Setting& setting = listed_setting(protocol, own ? Sourced{std::string(own->setting), name.where} : name);
  if (own && !is_per_actor(setting, own->count->counts)) {
    refuse(name.where, fmt::format("{} cannot have a value of its own for {}; `weir list settings {}` shows what can",
                                   own->actor, setting.name, protocol.name));
  }
  return setting;
}

struct Experiment::Extended {
  Protocol protocol;
  std::deque<std::string> names;

  void add_settings_of(const Protocol& original, const OwnName& name) {
    const std::string_view actor = names.emplace_back(name.actor);
    for (const Setting& shared : original.settings) {
      if (is_per_actor(shared, name.count->counts)) {
        Setting& own = protocol.settings.emplace_back(shared);
        own.name = names.emplace_back(fmt::format("{}.{}", actor, shared.name));
        own.owner = nullptr;
        own.roles.clear();
        own.own = {actor, name.rank, index_in(original, *name.count), index_in(original, shared)};
      }
    }
  }
};

// Such an actor gets every setting of its role, since one value of its own can make others yield.
void Experiment::add_own_settings() {
  std::shared_ptr<Extended> extended;
  for (const auto& [key, value] : scenario_.settings) {
    const std::optional<OwnName> name = parse_own_name(*protocol_, key);
    if (!name) {
      continue;
    }
    detail::setting_named(*protocol_, {key, value.where});
    if (!extended) {
      extended = std::make_shared<Extended>(Extended{*protocol_, {}});
    }
    if (std::ranges::count(extended->protocol.settings, key, &Setting::name) == 0) {
      extended->add_settings_of(*protocol_, *name);
    }
  }
  if (extended) {
    protocol_ = &extended->protocol;
    extended_ = std::move(extended);
  }
}

void Experiment::resolve_settings() {
  const std::vector<Setting>& settings = protocol_->settings;
  pinned_.resize(settings.size());
  for (const auto& [key, value] : scenario_.settings) {
    const Setting& setting = listed_setting(*protocol_, {key, value.where});
    pinned_[index_in(*protocol_, setting)] = detail::parse_at(setting, value);
  }
  for (const auto& [key, value] : scenario_.settings) {
    const std::optional<Setting::Own>& own = listed_setting(*protocol_, {key, value.where}).own;
    if (const auto count = own ? pinned_[own->count] : std::nullopt; own && count && *count <= own->rank) {
      detail::refuse(value.where, fmt::format("there is no {} with {}={}; they are numbered from 0", own->actor,
                                              settings[own->count].name, *count));
    }
  }
  for (const Setting& setting : settings) {
    setting_streams_.push_back(detail::hash_text(setting.name));
  }
}

bool Experiment::is_varied(std::size_t setting) const {
  return !pinned_[setting] && !scenario_.defaults &&
         (!scenario_.workload || scenario_.workload->contains(protocol_->settings[setting].name));
}

std::vector<Pick> Experiment::open_settings() const {
  std::vector<Pick> open;
  for (std::size_t index = 0; const Setting& setting : protocol_->settings) {
    if (is_varied(index) && setting.varied.size() > 1) {
      open.push_back({setting_streams_[index], static_cast<std::uint32_t>(setting.varied.size())});
    }
    ++index;
  }
  return open;
}

std::vector<std::int64_t> Experiment::draw(std::uint64_t seed, const OpenBug* sought,
                                           std::span<const Pick> picks) const {
  const std::vector<Setting>& settings = protocol_->settings;
  std::vector<std::int64_t> values(pinned_.size());
  std::vector<Draft::Source> sources(pinned_.size(), Draft::Source::drawn);
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Setting& setting = settings[index];
    const bool is_open = !scenario_.workload || scenario_.workload->contains(setting.name);
    if (const std::optional<std::int64_t>& pinned = pinned_[index]) {
      values[index] = *pinned;
      sources[index] = Draft::Source::pinned;
    } else if (is_open && driver_ == Driver::checker) {
      values[index] = setting.checked;
    } else if (is_open && setting.is_seed) {
      values[index] = detail::Random(seed, setting_streams_[index]).below(static_cast<std::uint32_t>(setting.most));
    } else if (!is_open || scenario_.defaults) {
      values[index] = setting.usual;
      sources[index] = Draft::Source::real_default;
    } else if (setting.varied.empty()) {
      values[index] = setting.usual;
    } else if (const auto pick = std::ranges::find(picks, setting_streams_[index], &Pick::setting);
               pick != picks.end()) {
      values[index] = setting.varied[pick->index % setting.varied.size()];
    } else {
      values[index] = detail::Random(seed, setting_streams_[index]).pick(setting.varied);
    }
  }
  const auto take = [&](const Assignments& assignments, auto applies) {
    for (const auto& [name, value] : assignments) {
      const Setting& setting = listed_setting(*protocol_, {std::string(name), {}});
      if (const std::size_t index = index_in(*protocol_, setting); applies(index)) {
        values[index] = setting.parse(value);
        sources[index] = Draft::Source::drawn;
      }
    }
  };
  if (scenario_.takes_deployment) {
    take(protocol_->deployment, [&](std::size_t index) { return !pinned_[index]; });
  }
  if (sought != nullptr) {
    take(sought->workload, [&](std::size_t index) { return is_varied(index); });
  }
  reconcile(values, sources);
  return values;
}

// What all actors share first yields to each one's own values. Then each gets what follows from those for itself.
void Experiment::reconcile(std::vector<std::int64_t>& values, const std::vector<Draft::Source>& sources) const {
  const std::vector<Setting>& settings = protocol_->settings;
  std::map<std::string_view, std::vector<OwnAndShared>> actors;
  for (std::size_t index = 0; index < settings.size(); ++index) {
    if (const std::optional<Setting::Own>& own = settings[index].own) {
      values[own->count] = std::max<std::int64_t>(values[own->count], own->rank + 1);
      actors[own->actor].push_back({index, own->shared});
    }
  }
  const auto as_seen_with = [&](std::span<const OwnAndShared> pairs) {
    std::vector<std::int64_t> seen = values;
    std::vector<Draft::Source> whence = sources;
    for (const auto& [own, shared] : pairs) {
      if (pinned_[own]) {
        seen[shared] = values[own];
        whence[shared] = Draft::Source::pinned_for_actor;
      }
    }
    if (Draft draft(settings, whence, seen, operations_); protocol_->reconcile) {
      protocol_->reconcile(draft);
    }
    return seen;
  };
  for (const auto& [actor, pairs] : actors) {
    const std::vector<std::int64_t> without = as_seen_with({});
    const std::vector<std::int64_t> with = as_seen_with(pairs);
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (with[index] != without[index] && std::ranges::count(pairs, index, &OwnAndShared::shared) == 0) {
        values[index] = with[index];
      }
    }
  }
  std::vector<std::int64_t> settled = as_seen_with({});
  for (const auto& [actor, pairs] : actors) {
    const std::vector<std::int64_t> seen = as_seen_with(pairs);
    for (const auto& [own, shared] : pairs) {
      settled[own] = seen[shared];
    }
  }
  values = std::move(settled);
}

}  // namespace weir
