// From entries to pinned settings, each with its source.
#include <fmt/format.h>

#include <charconv>
#include <weir/detail/experiment.hpp>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>
#include "config_import.hpp"

namespace weir::detail {
namespace {

bool is_flag(std::string_view key) { return key.starts_with("--"); }

bool has_placeholder(std::string_view value) {
  return value.starts_with('$') || value.starts_with('@') || value.starts_with('<') ||
         value.find("${") != std::string_view::npos || value.find("{{") != std::string_view::npos;
}

/// " ${NAME}", if that is how the value begins. Its default, and any other form, may hold a secret.
std::string placeholder_name(std::string_view value) {
  const std::size_t end = lowercase(value).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-", 2);
  return value.starts_with("${") && end < value.size() && (value[end] == '}' || value[end] == ':')
             ? fmt::format(" {}}}", value.substr(0, end))
             : "";
}

/// A decimal number times the scale, as the most that fits if it is more. Nothing for other text, or for a fraction.
std::optional<std::uint64_t> scaled_number(std::string_view text, std::uint64_t scale) {
  constexpr std::size_t most_decimals = 6;
  constexpr std::uint64_t largest = std::numeric_limits<std::uint64_t>::max();
  const std::size_t point = std::min(text.find('.'), text.size());
  const std::string_view decimals = text.substr(std::min(point + 1, text.size()));
  const std::optional<std::uint64_t> whole = parse_count(text.substr(0, point));
  if (!whole || decimals.size() > most_decimals || decimals.find_first_not_of("0123456789") != std::string_view::npos) {
    return std::nullopt;
  }
  const std::uint64_t unit = parse_count("1" + std::string(decimals.size(), '0')).value_or(1);
  const std::uint64_t part = parse_count(decimals).value_or(0) * scale;
  if (part % unit != 0) {
    return std::nullopt;
  }
  return *whole >= largest / scale ? largest : (*whole * scale) + (part / unit);
}

std::int64_t parse_unquoted(std::string_view key, const Setting& setting, const Sourced& value) {
  if (is_flag(value.where)) {
    return parse_at(setting, value);
  }
  try {
    return setting.parse(value.text);
  } catch (const InputError&) {
    const bool has_more = value.text.find_first_of("\"'#= ") != std::string::npos;
    refuse(value.where, fmt::format("{} takes {}{}", key, setting.allowed(),
                                    has_more ? "; its value here includes quotes, a comment or further text" : ""));
  }
}

}  // namespace

Version Version::parse(const Sourced& text) {
  Version version;
  std::string_view rest = trim(text.text);
  rest.remove_prefix(rest.starts_with('v') ? 1 : 0);
  for (std::uint32_t& part : version.parts) {
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), part);
    if (error != std::errc{} && &part == version.parts.data()) {
      refuse(text.where, fmt::format("'{}' is not a version, such as 3.9 or 3.9.1", text.text));
    }
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    rest.remove_prefix(rest.starts_with('.') ? 1 : rest.size());
  }
  return version;
}

ConfigImport::ConfigImport(const Protocol& protocol, const ImportRequest& request, const Vocabulary& vocabulary)
    : protocol_(&protocol), request_(&request), vocabulary_(&vocabulary) {
  for (const auto& [key, value] : request.overrides) {
    if (!is_flag(key)) {
      const Setting& setting = detail::setting_named(protocol, {key, value.where});
      result_.settings[key] = {setting.text(parse_at(setting, value)), value.where};
    } else if (std::ranges::find(vocabulary.flags, key) == vocabulary.flags.end()) {
      refuse(key, fmt::format("this does not apply to {}", protocol.name));
    }
  }
  for (const ConfigFile& file : request.files) {
    std::ranges::for_each(file.harmless, [&](const ConfigEntry& entry) { count_harmless(entry); });
    std::ranges::for_each(file.warnings, [&](const std::string& warning) { warn(warning); });
    std::ranges::for_each(file.doubts, [&](const KeyDoubt& one) { doubt(one.key, one.doubt); });
  }
}

void ConfigImport::add(std::string_view role, ConfigEntry entry, int rank) {
  if (is_served() && (role == "producer" || role == "consumer" || role == "client")) {
    refuse(entry.where,
           fmt::format("this is a setting of the {}, which is the program's own affair; give only the servers' files",
                       role));
  }
  held_.push_back({role, std::move(entry), rank});
}

bool ConfigImport::has(std::string_view role) const { return std::ranges::count(held_, role, &Held::role) > 0; }

bool ConfigImport::has(std::string_view role, std::string_view key) const {
  return std::ranges::any_of(held_, [&](const Held& held) { return held.role == role && held.entry.key == key; });
}

ConfigDocument ConfigImport::entries_of(std::string_view role) const {
  ConfigDocument entries;
  for (const Held& held : held_) {
    entries.insert(entries.end(), held.role == role ? 1 : 0, held.entry);
  }
  return entries;
}

ConfigDocument ConfigImport::withdraw(std::string_view role) {
  std::ranges::stable_sort(std::ranges::stable_partition(held_, [&](const Held& held) { return held.role != role; }),
                           {}, &Held::rank);
  ConfigDocument entries = entries_of(role);
  held_.resize(held_.size() - entries.size());
  recognised_through_ = held_.size();
  return entries;
}

const ConfigEntry* ConfigImport::winner(std::string_view role, std::string_view key) {
  const Held* best = nullptr;
  const Held* rival = nullptr;
  for (Held& held : held_) {
    if (held.role == role && held.entry.key == key) {
      held.is_used = true;
      if (best == nullptr || held.rank >= best->rank) {
        rival = best != nullptr && held.rank == best->rank && held.entry.value != best->entry.value ? best : nullptr;
        best = &held;
      }
    }
  }
  if (rival != nullptr) {
    note(fmt::format("{}: {} overrides its other value at {}.", best->entry.where, key, rival->entry.where));
  }
  return best != nullptr && !best->entry.value.empty() ? &best->entry : nullptr;
}

std::optional<Sourced> ConfigImport::take(std::string_view role, std::string_view key) {
  const ConfigEntry* const entry = winner(role, key);
  if (entry != nullptr && has_placeholder(entry->value)) {
    refuse(entry->where,
           entry->value == disputed_value
               ? fmt::format("{} differs between the containers or clients; choose its value with --set", key)
               : fmt::format("{} has an unresolved placeholder{}; give its value with --set, or in another file", key,
                             placeholder_name(entry->value)));
  }
  return entry != nullptr ? std::optional(Sourced{entry->value, entry->where}) : std::nullopt;
}

std::optional<std::string> ConfigImport::place_of(std::string_view role, std::string_view key) {
  const ConfigEntry* const entry = winner(role, key);
  return entry != nullptr ? std::optional(entry->where) : std::nullopt;
}

std::optional<Sourced> ConfigImport::flag(std::string_view name) const {
  const auto found = request_->overrides.find(std::string(name));
  return found == request_->overrides.end() ? std::nullopt : std::optional(found->second);
}

void ConfigImport::copy_keys() {
  for (const ConfigKey& key : vocabulary_->keys) {
    const std::string_view setting = key.setting.empty() ? key.name : key.setting;
    if (setting == ConfigKey::by_hand) {
      continue;
    }
    if (is_pinned(setting)) {
      winner(key.role, key.name);
    } else if (const std::optional<Sourced> value = take(key.role, key.name)) {
      pin_from(key.name, setting, *value, key.scale);
    }
  }
}

const Setting& ConfigImport::setting_named(std::string_view name) const {
  const auto found = std::ranges::find(protocol_->settings, name, &Setting::name);
  if (found == protocol_->settings.end()) {
    throw ModelError(fmt::format("{} imports a setting that it does not have: {}", protocol_->name, name));
  }
  return *found;
}

void ConfigImport::pin(std::string_view setting, const Sourced& value, std::int64_t scale) {
  pin_from(setting, setting, value, scale);
}

void ConfigImport::pin_from(std::string_view key, std::string_view name, const Sourced& value, std::int64_t scale) {
  const Setting& setting = setting_named(name);
  if (is_pinned(name)) {
    return;
  }
  const std::optional<std::uint64_t> number =
      setting.words.empty() ? scaled_number(value.text, static_cast<std::uint64_t>(scale)) : std::nullopt;
  const bool is_beyond = number && std::cmp_greater(*number, setting.most);
  const std::int64_t parsed =
      is_beyond ? setting.most
                : parse_unquoted(key, setting, {number ? std::to_string(*number) : value.text, value.where});
  result_.settings[std::string(name)] = {setting.text(parsed), value.where};
  // A day's worth, or as many things as a day has milliseconds.
  if (is_beyond && setting.most < std::chrono::hours(24) / unit_of(name)) {
    beyond_the_model_.insert(setting.name);
  } else if (is_beyond) {
    note(fmt::format("{}: {} is modelled as {}, the most that the model takes.", value.where, name, parsed));
  }
}

void ConfigImport::assume(std::string_view setting, std::string value, std::string_view reason) {
  pin(setting, {std::move(value), fmt::format("assumed: {}", reason)});
}

void ConfigImport::force(std::string_view setting, std::string value, std::string_view reason) {
  if (!flag(setting)) {
    result_.settings.erase(std::string(setting));
    beyond_the_model_.erase(setting);
    pin(setting, {std::move(value), std::string(reason)});
  }
}

void ConfigImport::cap(std::string_view setting, std::int64_t most) {
  if (value(setting) > most && !flag(setting) && !is_served()) {
    force(setting, std::to_string(most),
          fmt::format("fewer than the {}{} at {}, for speed", value(setting),
                      beyond_the_model_.contains(setting) ? " or more" : "",
                      result_.settings.at(std::string(setting)).where));
  }
}

void ConfigImport::has_bug(std::string_view bug, bool applies, std::string_view reason) {
  if (applies) {
    result_.has_release_bugs = true;
    pin(fmt::format("has.{}", bug), {"true", std::string(reason)});
  }
}

std::int64_t ConfigImport::value(std::string_view name) const {
  const Setting& setting = setting_named(name);
  return is_pinned(name) ? setting.parse(result_.settings.at(std::string(name)).text) : setting.usual;
}

bool ConfigImport::is(std::string_view setting, std::string_view word) const {
  return value(setting) == setting_named(setting).parse(word);
}

std::string ConfigImport::cite(std::string_view name) const {
  return fmt::format("{}={} ({})", name, setting_named(name).text(value(name)),
                     is_pinned(name) ? result_.settings.at(std::string(name)).where : "the default");
}

void ConfigImport::leave_out_consumers() {
  assume("consumers", "0", "no consumer's settings were given");
  // Whoever names only a release expects the bare protocol, which has them.
  if (request_->files.empty() && !is_served()) {
    note("No consumer is modelled with a release's defaults, unless you set `consumers`.");
  }
}

Imported ConfigImport::finish(std::string system, std::vector<std::string_view> shown) && {
  for (const std::string_view name : beyond_the_model_) {
    doubt(name, {fmt::format("{}: {} is more than the {} that the model takes",
                             result_.settings.at(std::string(name)).where, name, value(name))});
  }
  for (const auto& [whole, is_recognised] : wholes_) {
    if (!is_recognised) {
      refuse(whole, fmt::format("no {} setting is in this file", protocol_->name));
    }
  }
  account_for_unused();
  find_places();
  // A misspelt key, a version and a file's name are the user's own text.
  for (std::vector<std::string>* const sentences : {&result_.notes, &result_.warnings, &result_.harmless}) {
    std::ranges::transform(*sentences, sentences->begin(), printable);
  }
  for (Doubt& one : result_.doubts) {
    one.sentence = printable(one.sentence);
  }
  for (auto& [name, setting] : result_.settings) {
    setting.where = printable(setting.where);
  }
  result_.system = printable(system);
  result_.shown = std::move(shown);
  return std::move(result_);
}

}  // namespace weir::detail
