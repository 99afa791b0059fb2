// What every importer does: roles, spellings, provenance, and an account of each key that it does not use.
#pragma once

#include <weir/config/importer.hpp>

namespace weir::detail {

struct Version {
  std::array<std::uint32_t, 3> parts{};

  /// Later than any, so it has the newest defaults and only the bugs that no release has fixed.
  static constexpr Version unnamed() { return {{unlimited}}; }
  static Version parse(const Sourced& text);
  auto operator<=>(const Version&) const = default;
};

/// A key that is read in one role. Of two that give the same setting, the first that is present wins.
struct ConfigKey {
  static constexpr std::string_view by_hand = "-";

  std::string_view role;
  std::string_view name;
  std::string_view setting;  ///< Empty: of the same name.
  std::int64_t scale = 1;
};

/// Patterns have `*` for any text, and are blind to case.
struct Vocabulary {
  struct Unmodelled {
    std::string_view pattern;
    /// The values that raise no doubt, if there are any: patterns between bars, or "3+" for a number from 3 on.
    std::string_view assumed;
    /// As in a Doubt.
    std::vector<std::string_view> properties;
    std::vector<std::string_view> faults;
  };

  std::vector<std::string_view> roles;
  std::vector<std::string_view> flags;  ///< Those of `ImportRequest::overrides` that apply.
  std::vector<ConfigKey> keys;
  /// A file with such a key is certainly of that role.
  std::vector<std::pair<std::string_view, std::string_view>> markers;
  std::vector<Unmodelled> unmodelled;
  std::vector<std::string_view> harmless;
};

bool matches(std::string_view pattern, std::string_view text);
std::string lowercase(std::string_view text);
/// Lower case, without dots, dashes or underscores.
std::string squashed(std::string_view text);
bool matches_one_of(const std::vector<std::string_view>& patterns, std::string_view text);
/// The patterns of a list that has blanks between them.
std::vector<std::string_view> words_of(std::initializer_list<std::string_view> lists);

const ConfigEntry* last_entry(const ConfigDocument& document, std::string_view key);
std::optional<Sourced> value_at(const ConfigDocument& document, std::string_view key);
/// Empty if the key is not there.
std::string text_at(const ConfigDocument& document, std::string_view key);
bool has_key(const ConfigDocument& document, const std::vector<std::string_view>& patterns);
/// The entries whose keys begin so, with `replacement` in place of that.
ConfigDocument under(const ConfigDocument& document, std::string_view prefix, std::string_view replacement = "");
/// The same, and takes them out.
ConfigDocument take_under(ConfigDocument& document, std::string_view prefix, std::string_view replacement = "");
/// The last entry with this key, unless it is empty. Takes all of them out.
std::optional<Sourced> take_at(ConfigDocument& document, std::string_view key);
void append(ConfigDocument& document, const ConfigDocument& more);

/// Where a new key of one role would go.
struct Home {
  std::string file;
  std::string prefix;  ///< One that ends in `_` makes the key a variable.
};

/// Whether a message may quote this key. A stray line of a password or of a certificate also reads as a key.
bool may_be_named(std::string_view key);

enum class Dialect : std::uint8_t { shell, spring };
/// Replaces each `${NAME}` by the last of `known` with that name, or by its default. One that has neither stays, as
/// does one whose name suggests a secret.
std::string resolve_placeholders(std::string_view text, const ConfigDocument& known, Dialect dialect);

/// No message quotes a file's value, since a line that is continued or misplaced can put a secret into any. Only what a
/// setting of the model has accepted is shown.
class ConfigImport {
 public:
  ConfigImport(const Protocol& protocol, const ImportRequest& request, const Vocabulary& vocabulary);

  /// Of two entries for one key, the higher rank wins, and then the later.
  void add(std::string_view role, ConfigEntry entry, int rank = 0);
  /// The same for a file of plain keys, whose role may have to be inferred.
  void add_plain(const ConfigFile& file, const ConfigDocument& entries);
  /// Takes a role's entries back, the one that wins last.
  ConfigDocument withdraw(std::string_view role);
  void set_home(std::string_view role, Home home) { homes_[role] = std::move(home); }
  [[nodiscard]] Home home_of(std::string_view role) const { return homes_.contains(role) ? homes_.at(role) : Home{}; }
  void count_harmless(const ConfigEntry& entry);
  /// To be called after each file. Refuses one that had nothing of this system, or drops it if it is a part.
  void require_recognised(const ConfigFile& file, bool is_known = false);

  [[nodiscard]] bool is_served() const { return protocol_->wire != nullptr; }
  [[nodiscard]] bool has_setting(std::string_view name) const {
    return std::ranges::count(protocol_->settings, name, &Setting::name) > 0;
  }
  [[nodiscard]] bool has(std::string_view role) const;
  [[nodiscard]] bool has(std::string_view role, std::string_view key) const;
  [[nodiscard]] ConfigDocument entries_of(std::string_view role) const;
  /// It is read, or is known not to be modelled, or to be harmless.
  [[nodiscard]] bool is_known(std::string_view key) const;
  [[nodiscard]] bool is_harmless(std::string_view key) const;
  [[nodiscard]] bool is_vouched_for(std::string_view key) const;
  /// The entry that wins, which then counts as used. Refuses an unresolved placeholder.
  std::optional<Sourced> take(std::string_view role, std::string_view key);
  /// The same for a key of which only the presence matters.
  std::optional<std::string> place_of(std::string_view role, std::string_view key);
  [[nodiscard]] std::optional<Sourced> flag(std::string_view name) const;

  /// Each key of the vocabulary that needs no hand.
  void copy_keys();
  /// Unless it is pinned already. Refuses a fraction. A number beyond what the model takes is brought within it, which
  /// is a doubt unless no run could reach either.
  void pin(std::string_view setting, const Sourced& value, std::int64_t scale = 1);
  void assume(std::string_view setting, std::string value, std::string_view reason);
  /// For what the real system itself overrides. It replaces a file's value, but never the user's `--set`.
  void force(std::string_view setting, std::string value, std::string_view reason);
  /// Holds a count to what a search needs, unless the user has set it or real programs would see it.
  void cap(std::string_view setting, std::int64_t most);
  /// Turns on a known bug that the named version has.
  void has_bug(std::string_view bug, bool applies, std::string_view reason);

  [[nodiscard]] bool is_pinned(std::string_view setting) const {
    return result_.settings.contains(std::string(setting));
  }
  /// Or its default.
  [[nodiscard]] std::int64_t value(std::string_view setting) const;
  [[nodiscard]] bool is(std::string_view setting, std::string_view word) const;
  /// Such as "acks=1 (producer.properties:3)".
  [[nodiscard]] std::string cite(std::string_view setting) const;

  void note(std::string sentence) { result_.notes.push_back(std::move(sentence)); }
  void leave_out_consumers();
  void warn(std::string sentence) { result_.warnings.push_back(std::move(sentence)); }
  void doubt(Doubt doubt) { result_.doubts.push_back(std::move(doubt)); }
  /// The same for a key of a file, unless the user vouches for it.
  void doubt(std::string_view key, Doubt doubt);
  /// For an entry whose value names further files of settings: a doubt, unless each of them was given too.
  void require_given(std::string_view key, const ConfigEntry& entry);
  void tolerate(Tolerance tolerance) { result_.availability.push_back(std::move(tolerance)); }
  Imported finish(std::string system, std::vector<std::string_view> shown) &&;

 private:
  struct Held {
    std::string_view role;
    ConfigEntry entry;
    int rank = 0;
    bool is_used = false;
    bool has_named_role = false;  ///< By the user, and not inferred.
  };

  [[nodiscard]] const Setting& setting_named(std::string_view name) const;
  [[nodiscard]] std::vector<std::string_view> roles_of(std::string_view key) const;
  [[nodiscard]] std::vector<std::string_view> infer_roles(const ConfigFile& file, const ConfigDocument& entries);
  const ConfigEntry* winner(std::string_view role, std::string_view key);
  [[nodiscard]] const Vocabulary::Unmodelled* unmodelled(std::string_view key) const;
  [[nodiscard]] std::string_view near_miss(std::string_view key) const;
  void pin_from(std::string_view key, std::string_view name, const Sourced& value, std::int64_t scale);
  /// False if nothing is known of the key.
  bool account_for(const Held& held);
  void account_for_unused();
  [[nodiscard]] std::optional<Place> place_in_file(const ConfigKey& key, const std::string& where) const;
  void find_places();

  const Protocol* protocol_;
  const ImportRequest* request_;
  const Vocabulary* vocabulary_;
  std::vector<Held> held_;
  std::size_t recognised_through_ = 0;
  std::map<std::string, bool> wholes_;  ///< Whether any part has been recognised.
  std::map<std::string_view, Home> homes_;
  std::set<std::string_view> beyond_the_model_;  ///< Settings.
  Imported result_;
};

}  // namespace weir::detail
