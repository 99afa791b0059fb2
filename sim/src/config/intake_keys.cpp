// Which role a key is of, and what to say of those that nothing used.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <filesystem>
#include <weir/detail/intake.hpp>
#include <weir/detail/spelling.hpp>

namespace weir::detail {
namespace {

constexpr std::size_t most_unknown_named = 12;

/// A stray line of a password or a certificate also reads as a key, and must not be printed.
bool looks_like_a_setting(const ConfigEntry& entry) {
  constexpr std::size_t longest_key = 90;
  const std::string& key = entry.key;
  return entry.value.find_first_not_of('=') != std::string::npos && !key.empty() && key.size() <= longest_key &&
         key.front() >= 'a' && key.front() <= 'z' &&
         lowercase(key).find_first_not_of("abcdefghijklmnopqrstuvwxyz._-") == std::string::npos;
}

template <class Range, class Item>
bool holds(const Range& range, const Item& item) {
  return std::ranges::find(range, item) != range.end();
}

}  // namespace

std::string lowercase(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(),
                         [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
  return lower;
}

std::string squashed(std::string_view text) {
  std::string word = lowercase(text);
  std::erase_if(word, [](char letter) { return letter == '.' || letter == '-' || letter == '_'; });
  return word;
}

bool matches(std::string_view pattern, std::string_view text) {
  return fnmatch(lowercase(pattern).c_str(), lowercase(text).c_str(), 0) == 0;
}

const ConfigEntry* last_entry(const ConfigDocument& document, std::string_view key) {
  const auto found =
      std::find_if(document.rbegin(), document.rend(), [&](const ConfigEntry& entry) { return entry.key == key; });
  return found == document.rend() ? nullptr : &*found;
}

std::vector<std::string_view> Intake::roles_of(std::string_view key) const {
  std::vector<std::string_view> roles;
  for (const ConfigKey& known : vocabulary_->keys) {
    if (known.name == key && !holds(roles, known.role)) {
      roles.push_back(known.role);
    }
  }
  return roles;
}

std::vector<std::string_view> Intake::infer_roles(const ConfigFile& file, const ConfigDocument& entries) {
  if (!file.role.empty()) {
    return {find_named(vocabulary_->roles, {file.role, "--config"}, "role", std::identity{})};
  }
  std::set<std::string_view> marked;
  std::set<std::string_view> certain;
  const ConfigEntry* shared = nullptr;
  for (const ConfigEntry& entry : entries) {
    for (const auto& [role, key] : vocabulary_->markers) {
      if (key == entry.key) {
        marked.insert(role);
      }
    }
    const std::vector<std::string_view> roles = roles_of(entry.key);
    certain.insert(roles.begin(), roles.begin() + (roles.size() == 1 ? 1 : 0));
    shared = roles.size() > 1 ? &entry : shared;
  }
  if (!marked.empty() || !certain.empty() || shared == nullptr) {
    return marked.empty() ? std::vector(certain.begin(), certain.end()) : std::vector(marked.begin(), marked.end());
  }
  const std::string name = lowercase(std::filesystem::path(file.path).filename().string());
  for (const std::string_view role : roles_of(shared->key)) {
    if (name.find(role) != std::string::npos || (role == "broker" && name.starts_with("server"))) {
      note(fmt::format("{} is taken as the {}'s file, from its name.", file.path, role));
      return {role};
    }
  }
  refuse(shared->where, fmt::format("{} could be the {}'s; say which with --config ROLE={}", shared->key,
                                    fmt::join(roles_of(shared->key), "'s or the "), file.path));
}

void Intake::add_plain(const ConfigFile& file, const ConfigDocument& entries) {
  const std::vector<std::string_view> roles = infer_roles(file, entries);
  const bool is_certain = !file.role.empty() || std::ranges::any_of(vocabulary_->markers, [&](const auto& marker) {
    return last_entry(entries, marker.second) != nullptr;
  });
  for (const ConfigEntry& entry : entries) {
    const std::vector<std::string_view> own = roles_of(entry.key);
    std::vector<std::string_view> fitting;
    std::ranges::copy_if(own, std::back_inserter(fitting), [&](std::string_view role) { return holds(roles, role); });
    if (fitting.empty() && !is_certain) {
      fitting = own;
    }
    if (fitting.size() > 1) {
      note(fmt::format("{}: {} is taken for the {}, since the file could be of either.", entry.where, entry.key,
                       fmt::join(fitting, " and the ")));
    }
    for (const std::string_view role : fitting) {
      add(role, entry);
    }
    if (fitting.empty()) {
      add(roles.empty() ? std::string_view{} : roles.front(), entry);
    }
  }
}

bool Intake::is_vouched_for(std::string_view key) const {
  return std::ranges::any_of(request_->harmless, [&](const Sourced& pattern) { return matches(pattern.text, key); });
}

void Intake::doubt(std::string_view key, Doubt doubt) {
  if (is_vouched_for(key)) {
    note(doubt.sentence + "; --harmless vouches for it.");
  } else {
    result_.doubts.push_back(std::move(doubt));
  }
}

bool Intake::is_harmless(std::string_view key) const {
  return std::ranges::any_of(vocabulary_->harmless, [&](std::string_view pattern) { return matches(pattern, key); });
}

const Vocabulary::Unmodelled* Intake::unmodelled(std::string_view key) const {
  const auto found =
      std::ranges::find_if(vocabulary_->unmodelled, [&](const auto& known) { return matches(known.pattern, key); });
  return found == vocabulary_->unmodelled.end() ? nullptr : &*found;
}

std::string_view Intake::near_miss(std::string_view key) const {
  constexpr std::size_t short_key = 10;
  if (holds(vocabulary_->harmless, key) ||
      std::ranges::count(vocabulary_->unmodelled, key, &Vocabulary::Unmodelled::pattern) > 0) {
    return {};
  }
  const auto distance_to = [&](const ConfigKey& known) {
    constexpr auto units = std::to_array<std::string_view>({".ms", "_ms", "Ms", "Millis", "Micros", "Seconds"});
    const bool lacks_unit = known.name.starts_with(key) && holds(units, known.name.substr(key.size()));
    return lacks_unit ? 1 : spelling_distance(key, known.name);
  };
  const ConfigKey& nearest = *std::ranges::min_element(vocabulary_->keys, {}, distance_to);
  return distance_to(nearest) <= (key.size() < short_key ? 1U : 2U) ? nearest.name : std::string_view{};
}

void Intake::require_recognised(const ConfigFile& file, bool is_known) {
  const auto is_own = [&](const Held& held) {
    const std::string& key = held.entry.key;
    return !roles_of(key).empty() || (!held.role.empty() && (unmodelled(key) != nullptr || is_harmless(key))) ||
           holds(vocabulary_->harmless, key);
  };
  const std::span<const Held> added = std::span(held_).subspan(std::exchange(recognised_through_, held_.size()));
  if (is_known || std::ranges::any_of(added, is_own)) {
    return;
  }
  for (const Held& held : added) {
    if (const std::string_view near = near_miss(held.entry.key); !near.empty()) {
      refuse(held.entry.where, fmt::format("no {} setting is in this file; is {} meant to be {}?", protocol_->name,
                                           held.entry.key, near));
    }
  }
  refuse(file.path, fmt::format("no {} setting is in this file", protocol_->name));
}

void Intake::account_for_unused() {
  std::vector<std::string> unknown;
  for (const auto& [role, entry, rank, is_used] : held_) {
    if (is_used) {
      continue;
    }
    const std::vector<std::string_view> roles = roles_of(entry.key);
    const Vocabulary::Unmodelled* const risk = unmodelled(entry.key);
    if (holds(roles, role)) {
      doubt(entry.key, {fmt::format("{}: the {}'s {} is not modelled", entry.where, role, entry.key)});
    } else if (!roles.empty()) {
      warn(fmt::format("{}: {} is a setting of the {}, so the {} ignores it.", entry.where, entry.key, roles.front(),
                       role));
    } else if (const std::string_view near = near_miss(entry.key); !near.empty()) {
      warn(fmt::format("{}: {} has no effect; is it meant to be {}?", entry.where, entry.key, near));
    } else if (risk != nullptr && !entry.value.empty() && lowercase(entry.value) != lowercase(risk->assumed)) {
      const std::string assumed = risk->assumed.empty() ? "" : fmt::format(", and the model assumes {}", risk->assumed);
      doubt(entry.key,
            {fmt::format("{}: {} is not modelled{}", entry.where, entry.key, assumed), risk->properties, risk->faults});
    } else if (risk != nullptr || is_harmless(entry.key) || is_vouched_for(entry.key) || entry.value.empty()) {
      count_harmless();
    } else {
      unknown.push_back(looks_like_a_setting(entry) ? fmt::format("{} ({})", entry.key, entry.where) : entry.where);
    }
  }
  if (!unknown.empty()) {
    const std::size_t named = std::min(unknown.size(), most_unknown_named);
    doubt({fmt::format("Weir does not know whether these affect delivery: {}{}; if not, say so with --harmless KEY",
                       fmt::join(std::span(unknown).first(named), ", "),
                       named < unknown.size() ? fmt::format(", and {} more", unknown.size() - named) : "")});
  }
}

}  // namespace weir::detail
