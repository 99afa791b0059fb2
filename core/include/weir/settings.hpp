#pragma once

#include <algorithm>
#include <boost/describe/enumerators.hpp>
#include <functional>
#include <weir/actor.hpp>

namespace weir {

/// The value of an optional setting that is left unset.
constexpr std::int64_t unset = -1;

/// One setting of a protocol. Every value is held as an integer: a number, or the index of a word.
struct Setting {
  std::string_view name;
  std::string_view help;
  std::vector<std::string> words;  ///< Empty for a number.
  std::vector<std::pair<std::string_view, std::int64_t>> aliases;
  std::int64_t least = 0;
  std::int64_t most = 0;
  bool may_be_unset = false;
  std::int64_t usual = 0;
  std::vector<std::int64_t> varied;
  std::int64_t checked = 0;
  bool is_size = false;
  bool is_seed = false;
  bool is_fraction = false;     ///< Written with decimals, and held in millionths.
  const void* owner = nullptr;  ///< Tells which struct `store` writes to.
  std::function<void(void* options, std::int64_t value)> store;
  std::vector<std::string_view> roles;  ///< One actor of these can have a value of its own, as `producer-1.acks`.
  std::string_view counts;              ///< The role whose actors it counts, if any.
  /// Where it is such a value of one actor.
  struct Own {
    std::string_view actor;
    std::uint32_t rank = 0;
    std::size_t count = 0;   ///< The index of the setting that counts the actors of its role.
    std::size_t shared = 0;  ///< The index of the setting that the others have.
  };
  std::optional<Own> own;

  /// Throws InputError, naming what is allowed.
  [[nodiscard]] std::int64_t parse(std::string_view text) const;
  [[nodiscard]] std::string text(std::int64_t value) const;
  [[nodiscard]] std::string allowed() const;
};

namespace detail {

/// Stores those of the settings that belong to this struct.
void store_settings(std::span<const Setting> settings, std::span<const std::int64_t> values, const void* owner,
                    void* options);
/// The unit that ends the name of a setting that is a time.
Duration unit_of(std::string_view name);

}  // namespace detail

template <class Raw>
struct SettingValues {
  std::int64_t least = 0;
  std::int64_t most = std::numeric_limits<std::int32_t>::max();
  Raw usual{};                     ///< The real system's default.
  std::vector<Raw> varied;         ///< What seeds draw from while the setting is open. Empty: `usual`.
  std::optional<Raw> checked;      ///< What `check` takes while it is open. Absent: `usual`.
  std::vector<std::string> words;  ///< The real system's spellings of an enum, where its own names will not do.
  std::vector<std::pair<std::string_view, Raw>> aliases;
};

/// Declares settings as fields of a struct: integers, bools, described enums, Durations, and optional integers or
/// Durations. A time is in milliseconds unless its name ends in `_us`, `Micros`, `seconds`, `Seconds` or `Minutes`.
template <class Options>
class SettingsTable {
  template <class Field>
  static constexpr bool is_word = std::is_enum_v<Field> || std::is_same_v<Field, bool>;
  template <class Field>
  using Raw = std::conditional_t<is_word<Field>, Field, std::int64_t>;

 public:
  /// Goes on from another protocol's settings, which may be of another struct.
  explicit SettingsTable(std::vector<Setting> inherited = {}) : settings_(std::move(inherited)) {}

  template <class Field, class Part>
    requires std::derived_from<Options, Part>
  void add(Field Part::* field, std::string_view name, std::string_view help,
           const std::type_identity_t<SettingValues<Raw<Field>>>& values) {
    const auto number = [](Raw<Field> value) { return static_cast<std::int64_t>(value); };
    Setting& setting = settings_.emplace_back();
    setting.name = name;
    setting.help = help;
    setting.owner = &detail::type_tag<Options>;
    setting.words = values.words.empty() ? words_of<Field>() : values.words;
    for (const auto& [alias, value] : values.aliases) {
      setting.aliases.emplace_back(alias, number(value));
    }
    setting.least = values.least;
    setting.most = values.most;
    setting.may_be_unset = detail::is_a<Field, std::optional>;
    setting.usual = number(values.usual);
    setting.checked = number(values.checked.value_or(values.usual));
    for (const Raw<Field> value : values.varied) {
      setting.varied.push_back(number(value));
    }
    const Duration unit = detail::unit_of(name);
    setting.store = [field, unit](void* options, std::int64_t value) {
      static_cast<Options*>(options)->*field = convert<Field>(value, unit);
    };
  }

  /// Says that the setting just added counts records or actors, so that shrinking may lower it.
  void mark_as_size() { settings_.back().is_size = true; }
  /// Says that it seeds a workload: each run draws it unless it is pinned, even where the others take their defaults.
  void mark_as_seed() { settings_.back().is_seed = true; }
  /// Says that it is written with up to six decimals. Its field and its values are then in millionths.
  void mark_as_fraction() { settings_.back().is_fraction = true; }

  /// Says that it is the number of the actors `ROLE-0`, `ROLE-1` and so on.
  void mark_as_count_of(std::string_view role) { settings_.back().counts = role; }
  /// Says that one of those actors can have a value of its own, which users name `ROLE-1.NAME`: see `Setup::of`.
  void mark_as_per_actor(std::string_view role) { settings_.back().roles.push_back(role); }

  [[nodiscard]] std::vector<Setting> take() { return std::move(settings_); }

 private:
  template <class Field>
  static Field convert(std::int64_t value, Duration unit) {
    if constexpr (detail::is_a<Field, std::optional>) {
      return value == unset ? Field{} : Field{convert<typename Field::value_type>(value, unit)};
    } else if constexpr (std::is_same_v<Field, Duration>) {
      return value * unit;
    } else {
      return static_cast<Field>(value);
    }
  }

  template <class Field>
  static std::vector<std::string> words_of() {
    std::vector<std::string> words;
    if constexpr (std::is_same_v<Field, bool>) {
      words = {"false", "true"};
    } else if constexpr (std::is_enum_v<Field>) {
      boost::mp11::mp_for_each<boost::describe::describe_enumerators<Field>>([&]<class Word>(Word) {
        constexpr auto index = static_cast<std::size_t>(Word::value);
        words.resize(std::max(words.size(), index + 1));
        words[index] = Word::name;
        std::replace(words[index].begin(), words[index].end(), '_', '-');
      });
    }
    return words;
  }

  std::vector<Setting> settings_;
};

}  // namespace weir
