// The consumers that the files and flags give, and how they commit.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>
#include <weir/detail/spelling.hpp>

#include "config.hpp"

namespace weir::kafka {
namespace {

using detail::Intake;
using detail::Version;

constexpr std::string_view auto_commit = "enable.auto.commit";
constexpr std::string_view offset_store = "enable.auto.offset.store";

/// `--fixed` pins settings too, whether or not they have any part in this system.
std::optional<Sourced> set_by_user(const Intake& intake, std::string_view setting) {
  const std::optional<Sourced> value = intake.flag(setting);
  return value && value->where != "--fixed" ? value : std::nullopt;
}

/// A flag or a setting that does nothing without consumers.
std::string_view asks_for_consumers(const Intake& intake) {
  std::vector<std::string_view> names{"--commit-style", "commit",           "sink",           "workers",
                                      "subscription",   "join_interval_ms", "leave_after_ms", "processing_time_us"};
  for (const detail::ConfigKey& key : vocabulary().keys) {
    if (key.role == role::consumer && !matches_one_of({"request.*", "retry.*"}, key.name)) {
      names.push_back(key.name);
    }
  }
  const auto found =
      std::ranges::find_if(names, [&](std::string_view name) { return set_by_user(intake, name).has_value(); });
  return found != names.end() ? *found : "";
}

/// Nothing if the user has set it.
std::optional<Sourced> consumers_own(Intake& intake, std::string_view key) {
  if (intake.is_pinned(key)) {
    intake.place_of(role::consumer, key);
    return std::nullopt;
  }
  return intake.take(role::consumer, key);
}

void read_offset_reset(Intake& intake) {
  constexpr std::string_view key = "auto.offset.reset";
  const std::optional<Sourced> given = consumers_own(intake, key);
  if (!given) {
    return;
  }
  // It skips more than earliest does, and less than latest.
  const bool is_by_duration = given->text.starts_with("by_duration:");
  if (is_by_duration) {
    intake.doubt(key, {given->where + ": auto.offset.reset=by_duration is not modelled, and earliest stands in for it",
                       {"at-least-once", "contiguous-commit", "processing-order"}});
  }
  intake.pin(key, {is_by_duration || matches_one_of({"smallest", "beginning"}, given->text) ? "earliest"
                   : matches_one_of({"largest", "end"}, given->text)                        ? "latest"
                   : detail::matches("error", given->text)                                  ? "none"
                                                                                            : given->text,
                   given->where});
}

// A group takes the first strategy, and is cooperative only if all of them are.
void read_assignor(Intake& intake) {
  constexpr std::string_view key = "partition.assignment.strategy";
  constexpr std::string_view package = "org.apache.kafka.clients.consumer.";
  const std::optional<Sourced> given = consumers_own(intake, key);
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
    intake.doubt(key, {given->where + ": this partition.assignment.strategy is not modelled", consumers_properties()});
    return;
  }
  const bool is_mixed =
      names.front() == "cooperative-sticky" && std::ranges::count(names, names.front()) < std::ssize(names);
  intake.pin(key, {is_mixed ? "sticky" : names.front(), given->where});
}

void read_members(Intake& intake, const Surroundings& surroundings, bool is_librdkafka, const Release& release) {
  intake.place_of(role::consumer, "group.id");
  if (const std::optional<std::string> where = intake.place_of(role::consumer, "group.instance.id")) {
    intake.pin("group.instance.id", {"each", *where});
  }
  if (const std::optional<Sourced>& threads = surroundings.concurrency;
      threads && detail::parse_count(threads->text).value_or(3) > 2) {
    // What stays a placeholder may be any number.
    intake.pin("consumers", {detail::parse_count(threads->text) ? threads->text : "3", threads->where});
    intake.cap("consumers", 3);
  }
  intake.assume("consumers", "2", "enough for a rebalance");
  if (is_librdkafka && release.version >= Version{{1, 2}}) {
    intake.assume("isolation.level", "read_committed", "the default of " + release.name);
  }
  if (release.version < (is_librdkafka ? Version{{1, 7}} : Version{{3}})) {
    intake.assume("session.timeout.ms", "10000", "the default of " + release.name);
  }
  if (intake.is("group.protocol", "consumer")) {
    for (const auto& [setting, usual] : {std::pair("session.timeout.ms", "45000"), {"heartbeat.interval.ms", "5000"}}) {
      const Sourced brokers =
          intake.take(role::broker, fmt::format("group.consumer.{}", setting))
              .value_or(Sourced{usual, "assumed: the broker's default, under group.protocol=consumer"});
      intake.force(setting, brokers.text, brokers.where);
    }
  } else if (is_librdkafka && intake.value("max.poll.interval.ms") < intake.value("session.timeout.ms")) {
    detail::refuse({}, fmt::format("librdkafka refuses to start: {} is below {}", intake.cite("max.poll.interval.ms"),
                                   intake.cite("session.timeout.ms")));
  }
  read_offset_reset(intake);
  read_assignor(intake);
}

void read_commit_style(Intake& intake) {
  constexpr auto styles = std::to_array<std::string_view>({"auto", "after", "before", "transaction", "threads"});
  const std::optional<Sourced> flag = intake.flag("--commit-style");
  if (!flag) {
    return;
  }
  const std::string style(detail::find_named(styles, *flag, "commit style", std::identity{}));
  const auto set = [&](std::string_view setting, const std::string& value) {
    intake.force(setting, value, "--commit-style");
    if (setting == "workers" ? intake.value(setting) == 1 : !intake.is(setting, value)) {
      detail::refuse("--commit-style", fmt::format("{} rules this out", intake.cite(setting)));
    }
  };
  if (style == "threads") {
    set("workers", "3");
  } else {
    set(auto_commit, style == "auto" ? "true" : "false");
    set("commit", style == "auto" ? "after" : style);
  }
}

void read_listener(Intake& intake, const std::optional<Sourced>& mode) {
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
    intake.pin("commit", {"after", mode->where});
  } else if (intake.is(auto_commit, "true")) {
    detail::refuse(mode->where, "Spring refuses a manual ack mode with " + intake.cite(auto_commit));
  }
}

void read_commits(Intake& intake, const Surroundings& surroundings, const Client& client) {
  read_commit_style(intake);
  if (client.name == "spring") {
    intake.assume(auto_commit, "false", "Spring's listener containers turn it off");
    intake.note(
        "The listener is assumed not to throw, and no fault makes it. If it does so ten times for one record, Spring's "
        "default error handler skips that record.");
  }
  read_listener(intake, surroundings.ack_mode);
  if (intake.flag("sink") && intake.is("sink", "topic")) {
    intake.assume("commit", "transaction", "sink=topic needs it");
  }
  if (intake.flag("commit") || intake.is("commit", "transaction")) {
    intake.assume(auto_commit, "false", "the application commits");
  }
  if (const std::optional<Sourced> store = set_by_user(intake, offset_store); store && client.name != "librdkafka") {
    detail::refuse(store->where, fmt::format("{} does nothing without --client librdkafka", offset_store));
  }
  if (intake.is(auto_commit, "false")) {
    intake.assume("commit", "after", "the application commits after processing; see --commit-style");
  } else if (client.name == "librdkafka" && intake.is(offset_store, "true")) {
    intake.warn(intake.cite(offset_store) + " lets librdkafka commit a record before it is processed.");
  } else if (client.in_doubt_at) {
    intake.doubt({*client.in_doubt_at + ": with enable.auto.commit, librdkafka can commit a record before it is "
                                        "processed, and the Java client cannot; say which this is with --client",
                  {"at-least-once", "contiguous-commit", "processing-order"}});
  }
  if (intake.is("commit", "transaction")) {
    intake.assume("sink", "topic", "the transaction's output is the effect");
  }
}

}  // namespace

bool read_group(Intake& intake, const Surroundings& surroundings, const Client& client, const Release& release) {
  const std::string_view asked = asks_for_consumers(intake);
  if (!asked.empty() && intake.is_pinned("consumers") && intake.value("consumers") == 0) {
    detail::refuse({}, fmt::format("{} does nothing with {}", asked, intake.cite("consumers")));
  }
  const bool has_group = !asked.empty() || intake.has(role::consumer) || intake.is_pinned("consumers");
  if (has_group) {
    read_members(intake, surroundings, client.name == "librdkafka", release);
    read_commits(intake, surroundings, client);
  } else {
    intake.assume("consumers", "0", "no consumer's settings were given");
  }
  // Only KIP-848's groups take these.
  intake.place_of(role::broker, "group.consumer.session.timeout.ms");
  intake.place_of(role::broker, "group.consumer.heartbeat.interval.ms");
  return has_group;
}

}  // namespace weir::kafka
