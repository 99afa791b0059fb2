// The consumers that the files and flags give, and how they commit.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>
#include <weir/detail/spelling.hpp>

#include "config.hpp"

namespace weir::kafka {
namespace {

using detail::Version;

constexpr std::string_view auto_commit = "enable.auto.commit";
constexpr std::string_view offset_store = "enable.auto.offset.store";

/// `--fixed` pins settings too, whether or not they have any part in this system.
std::optional<Sourced> set_by_user(const ConfigImport& config, std::string_view setting) {
  const std::optional<Sourced> value = config.flag(setting);
  return value && value->where != "--fixed" ? value : std::nullopt;
}

/// A flag or a setting that does nothing without consumers.
std::string_view asks_for_consumers(const ConfigImport& config) {
  std::vector<std::string_view> names{"--commit-style", "commit",           "sink",           "workers",
                                      "subscription",   "join_interval_ms", "leave_after_ms", "processing_time_us"};
  for (const detail::ConfigKey& key : vocabulary().keys) {
    if (key.role == role::consumer && !matches_one_of({"request.*", "retry.*"}, key.name)) {
      names.push_back(key.name);
    }
  }
  const auto found =
      std::ranges::find_if(names, [&](std::string_view name) { return set_by_user(config, name).has_value(); });
  return found != names.end() ? *found : "";
}

/// Nothing if the user has set it.
std::optional<Sourced> consumers_own(ConfigImport& config, std::string_view key) {
  if (config.is_pinned(key)) {
    config.place_of(role::consumer, key);
    return std::nullopt;
  }
  return config.take(role::consumer, key);
}

void read_offset_reset(ConfigImport& config) {
  constexpr std::string_view key = "auto.offset.reset";
  const std::optional<Sourced> given = consumers_own(config, key);
  if (!given) {
    return;
  }
  // It skips more than earliest does, and less than latest.
  const bool is_by_duration = given->text.starts_with("by_duration:");
  if (is_by_duration) {
    config.doubt(key, {given->where + ": auto.offset.reset=by_duration is not modelled, and earliest stands in for it",
                       {"at-least-once", "contiguous-commit", "processing-order"}});
  }
  config.pin(key, {is_by_duration || matches_one_of({"smallest", "beginning"}, given->text) ? "earliest"
                   : matches_one_of({"largest", "end"}, given->text)                        ? "latest"
                   : detail::matches("error", given->text)                                  ? "none"
                                                                                            : given->text,
                   given->where});
}

// A group takes the first strategy, and is cooperative only if all of them are.
void read_assignor(ConfigImport& config) {
  constexpr std::string_view key = "partition.assignment.strategy";
  constexpr std::string_view package = "org.apache.kafka.clients.consumer.";
  const std::optional<Sourced> given = consumers_own(config, key);
  if (!given) {
    return;
  }
  std::vector<std::string> names;
  boost::split(names, given->text, boost::is_any_of(", "), boost::token_compress_on);
  for (std::string& name : names) {
    name = name.starts_with(package) ? boost::erase_last_copy(name.substr(package.size()), "Assignor") : name;
    name = detail::squashed(name) == "cooperativesticky" ? "cooperative-sticky" : name;
  }
  if (detail::matches("*.*.*", names.front())) {
    config.doubt(key, {given->where + ": this partition.assignment.strategy is not modelled", consumers_properties()});
    return;
  }
  const bool is_mixed =
      names.front() == "cooperative-sticky" && std::ranges::count(names, names.front()) < std::ssize(names);
  config.pin(key, {is_mixed ? "sticky" : names.front(), given->where});
}

void read_members(ConfigImport& config, const Surroundings& surroundings, bool is_librdkafka, const Release& release) {
  config.place_of(role::consumer, "group.id");
  if (const std::optional<std::string> where = config.place_of(role::consumer, "group.instance.id")) {
    config.pin("group.instance.id", {"each", *where});
  }
  if (const std::optional<Sourced>& threads = surroundings.concurrency;
      threads && detail::parse_count(threads->text).value_or(3) > 2) {
    // What stays a placeholder may be any number.
    config.pin("consumers", {detail::parse_count(threads->text) ? threads->text : "3", threads->where});
    config.cap("consumers", 3);
  }
  config.assume("consumers", "2", "enough for a rebalance");
  if (is_librdkafka && release.version >= Version{{1, 2}}) {
    config.assume("isolation.level", "read_committed", "the default of " + release.name);
  }
  if (release.version < (is_librdkafka ? Version{{1, 7}} : Version{{3}})) {
    config.assume("session.timeout.ms", "10000", "the default of " + release.name);
  }
  if (config.is("group.protocol", "consumer")) {
    for (const auto& [setting, usual] : {std::pair("session.timeout.ms", "45000"), {"heartbeat.interval.ms", "5000"}}) {
      const Sourced brokers =
          config.take(role::broker, fmt::format("group.consumer.{}", setting))
              .value_or(Sourced{usual, "assumed: the broker's default, under group.protocol=consumer"});
      config.force(setting, brokers.text, brokers.where);
    }
  } else if (is_librdkafka && config.value("max.poll.interval.ms") < config.value("session.timeout.ms")) {
    detail::refuse({}, fmt::format("librdkafka refuses to start: {} is below {}", config.cite("max.poll.interval.ms"),
                                   config.cite("session.timeout.ms")));
  }
  read_offset_reset(config);
  read_assignor(config);
}

void read_commit_style(ConfigImport& config) {
  constexpr auto styles = std::to_array<std::string_view>({"auto", "after", "before", "transaction", "threads"});
  const std::optional<Sourced> flag = config.flag("--commit-style");
  if (!flag) {
    return;
  }
  const std::string style(detail::find_named(styles, *flag, "commit style", std::identity{}));
  const auto set = [&](std::string_view setting, const std::string& value) {
    config.force(setting, value, "--commit-style");
    if (setting == "workers" ? config.value(setting) == 1 : !config.is(setting, value)) {
      detail::refuse("--commit-style", fmt::format("{} rules this out", config.cite(setting)));
    }
  };
  if (style == "threads") {
    set("workers", "3");
  } else {
    set(auto_commit, style == "auto" ? "true" : "false");
    set("commit", style == "auto" ? "after" : style);
  }
}

void read_listener(ConfigImport& config, const std::optional<Sourced>& mode) {
  constexpr auto modes =
      std::to_array<std::string_view>({"batch", "record", "time", "count", "count_time", "manual", "manual_immediate"});
  if (!mode || mode->text.empty()) {
    return;
  }
  const auto* const known = std::ranges::find(modes, detail::squashed(mode->text), detail::squashed);
  if (known == modes.end()) {
    detail::refuse(mode->where, fmt::format("ack-mode takes one of {}", fmt::join(modes, ", ")));
  }
  if (!known->starts_with("manual")) {
    config.pin("commit", {"after", mode->where});
  } else if (config.is(auto_commit, "true")) {
    detail::refuse(mode->where, "Spring refuses a manual ack mode with " + config.cite(auto_commit));
  }
}

void read_commits(ConfigImport& config, const Surroundings& surroundings, const Client& client) {
  read_commit_style(config);
  if (client.name == "spring") {
    config.assume(auto_commit, "false", "Spring's listener containers turn it off");
    config.note(
        "The listener is assumed not to throw, and no fault makes it. If it does so ten times for one record, Spring's "
        "default error handler skips that record.");
  }
  read_listener(config, surroundings.ack_mode);
  if (config.flag("sink") && config.is("sink", "topic")) {
    config.assume("commit", "transaction", "sink=topic needs it");
  }
  if (config.flag("commit") || config.is("commit", "transaction")) {
    config.assume(auto_commit, "false", "the application commits");
  }
  if (const std::optional<Sourced> store = set_by_user(config, offset_store); store && client.name != "librdkafka") {
    detail::refuse(store->where, fmt::format("{} does nothing without --client librdkafka", offset_store));
  }
  if (config.is(auto_commit, "false")) {
    config.assume("commit", "after", "the application commits after processing; see --commit-style");
  } else if (client.name == "librdkafka" && config.is(offset_store, "true")) {
    config.warn(config.cite(offset_store) + " lets librdkafka commit a record before it is processed.");
  } else if (client.in_doubt_at) {
    config.doubt({*client.in_doubt_at + ": with enable.auto.commit, librdkafka can commit a record before it is "
                                        "processed, and the Java client cannot; say which this is with --client",
                  {"at-least-once", "contiguous-commit", "processing-order"}});
  }
  if (config.is("commit", "transaction")) {
    config.assume("sink", "topic", "the transaction's output is the effect");
  }
}

}  // namespace

bool read_group(ConfigImport& config, const Surroundings& surroundings, const Client& client, const Release& release) {
  const std::string_view asked = asks_for_consumers(config);
  if (!asked.empty() && config.is_pinned("consumers") && config.value("consumers") == 0) {
    detail::refuse({}, fmt::format("{} does nothing with {}", asked, config.cite("consumers")));
  }
  const bool has_group = !asked.empty() || config.has(role::consumer) || config.is_pinned("consumers");
  if (has_group) {
    read_members(config, surroundings, client.name == "librdkafka", release);
    read_commits(config, surroundings, client);
  } else {
    config.leave_out_consumers();
  }
  // Only KIP-848's groups take these.
  config.place_of(role::broker, "group.consumer.session.timeout.ms");
  config.place_of(role::broker, "group.consumer.heartbeat.interval.ms");
  return has_group;
}

}  // namespace weir::kafka
