// The system that the files give: each client's defaults, and how settings bear on each other.
#include <fmt/format.h>

#include <weir/detail/spelling.hpp>

#include "config.hpp"
#include "releases.hpp"

namespace weir::kafka {
namespace {

using detail::Version;

constexpr std::string_view in_flight = "max.in.flight.requests.per.connection";
constexpr std::string_view idempotence = "enable.idempotence";
constexpr std::string_view replication_factor = "default.replication.factor";
constexpr const char* largest_int = "2147483647";

class Interpretation {
 public:
  Interpretation(const Protocol& protocol, const detail::ImportRequest& request)
      : intake_(protocol, request, vocabulary()), surroundings_(gather(intake_, request)) {}

  detail::Imported finish() && {
    identify();
    intake_.copy_keys();
    read_producer();
    is_librdkafka_ ? assume_librdkafka() : assume_java();
    settle_idempotence();
    read_cluster();
    std::vector<std::string_view> shown{"acks",
                                        idempotence,
                                        "retries",
                                        in_flight,
                                        replication_factor,
                                        "min.insync.replicas",
                                        "unclean.leader.election.enable",
                                        "flush.messages"};
    if (intake_.has(role::consumer) || intake_.flag("--commit-style") || intake_.flag("consumers")) {
      read_consumer();
      read_commit_style();
      shown.insert(shown.end(), {"enable.auto.commit", "auto.offset.reset", "isolation.level", "sink"});
    } else {
      intake_.assume("consumers", "0", "no consumer's settings were given");
    }
    follow_releases(intake_, broker_, client_);
    return std::move(intake_).finish(fmt::format("{} with {}", broker_.name, client_.name), std::move(shown));
  }

 private:
  void identify() {
    constexpr auto clients = std::to_array<std::string_view>({"java", "spring", "librdkafka"});
    std::string_view client = surroundings_.is_spring ? "spring" : "java";
    if (const std::optional<Sourced> named =
            intake_.flag("--client") ? intake_.flag("--client") : intake_.flag("client")) {
      client = detail::find_named(clients, {detail::lowercase(named->text), named->where}, "client", std::identity{});
    } else if (const std::string_view key = librdkafka_key(); !key.empty()) {
      client = "librdkafka";
      intake_.note(fmt::format("The client is taken to be librdkafka, since only it has {}.", key));
    }
    is_librdkafka_ = client == "librdkafka";
    is_spring_ = client == "spring";
    if (!is_librdkafka_ && !librdkafka_key().empty()) {
      detail::refuse("--client",
                     fmt::format("{} is a setting of librdkafka, which the Java client ignores", librdkafka_key()));
    }
    const std::optional<Sourced> broker_version = intake_.flag("--broker-version");
    broker_ = broker_release(broker_version ? broker_version : surroundings_.broker_version);
    client_ = client_release(client, intake_.flag("--client-version"));
    if (is_librdkafka_) {
      intake_.pin("client", {"librdkafka", "the client"});
    }
  }

  [[nodiscard]] std::string_view librdkafka_key() const {
    for (const std::string_view key :
         {"request.required.acks", "max.in.flight", "message.send.max.retries", "message.timeout.ms",
          "queue.buffering.max.ms", "queue.buffering.max.messages", "metadata.broker.list", "enable.auto.offset.store",
          "fetch.wait.max.ms", "fetch.message.max.bytes"}) {
      if (intake_.has(role::producer, key) || intake_.has(role::consumer, key)) {
        return key;
      }
    }
    return {};
  }

  void by_client(bool applies, std::string_view setting, const char* value) {
    if (applies) {
      intake_.assume(setting, value, "the default of " + client_.name);
    }
  }
  void read_producer() {
    if (const std::optional<std::string> where = intake_.place_of(role::producer, "transactional.id")) {
      intake_.pin("transactional.id", {"each", *where});
    }
    for (const std::string_view key : {"delivery.timeout.ms", "message.timeout.ms"}) {
      if (intake_.is_pinned("delivery.timeout.ms")) {
        intake_.place_of(role::producer, key);
      } else if (const std::optional<Sourced> limit = intake_.take(role::producer, key)) {
        intake_.pin("delivery.timeout.ms",
                    {is_librdkafka_ && limit->text == "0" ? largest_int : limit->text, limit->where});
      }
    }
    asks_for_idempotence_ = intake_.is_pinned(idempotence) && intake_.is(idempotence, "true");
  }

  [[nodiscard]] bool wants_idempotence() const {
    return asks_for_idempotence_ || !intake_.is("transactional.id", "unset");
  }

  void assume_java() {
    // KAFKA-13598: these two releases announced idempotence by default, and did not apply it.
    const bool misses_default = client_.version == Version{{3, 0, 0}} || client_.version == Version{{3, 1, 0}};
    if (misses_default && !wants_idempotence() && !intake_.is_pinned(idempotence)) {
      intake_.warn(fmt::format("In {}, idempotence is off unless it is asked for (KAFKA-13598).", client_.name));
    }
    by_client(!wants_idempotence() && (client_.version < Version{{3}} || misses_default), idempotence, "false");
    by_client(!wants_idempotence() && client_.version < Version{{3}}, "acks", "1");
    by_client(!wants_idempotence() && client_.version < Version{{2, 1}}, "retries", "0");
    by_client(client_.version < Version{{4}}, "linger.ms", "0");
  }

  void assume_librdkafka() {
    by_client(!wants_idempotence(), idempotence, "false");
    by_client(!wants_idempotence(), in_flight, "1000000");
    by_client(!wants_idempotence() && client_.version < Version{{1, 5, 2}}, "retries", "2");
    by_client(true, "delivery.timeout.ms", "300000");
    by_client(true, "batch.size", "1000000");
    // It has no rule that ties these two, and the earlier one ends a request.
    if (const std::int64_t room = intake_.value("delivery.timeout.ms") - intake_.value("linger.ms");
        room > 0 && room < intake_.value("request.timeout.ms")) {
      intake_.force("request.timeout.ms", std::to_string(room), "cut short by the delivery timeout");
    }
  }

  void settle_idempotence() {
    if (intake_.is(idempotence, "false")) {
      return;
    }
    const bool has_too_many = intake_.value(in_flight) > 5;
    const std::string_view obstacle = !intake_.is("acks", "all")      ? "acks"
                                      : intake_.value("retries") == 0 ? "retries"
                                      : has_too_many                  ? in_flight
                                                                      : "";
    if (obstacle.empty()) {
      return;
    }
    if (wants_idempotence() || (has_too_many && obstacle == in_flight && client_.version >= Version{{4}})) {
      detail::refuse(
          {}, fmt::format("{} refuses to start: {} rules out {}", client_.name, intake_.cite(obstacle),
                          intake_.cite(intake_.is("transactional.id", "unset") ? idempotence : "transactional.id")));
    }
    intake_.warn(fmt::format("{} silently turns idempotence off.", intake_.cite(obstacle)));
    intake_.force(idempotence, "false", fmt::format("turned off by {}", obstacle));
  }

  void read_cluster() {
    if (const std::optional<std::string> where = intake_.place_of(role::broker, "zookeeper.connect")) {
      intake_.warn(*where + ": the model's controller is KRaft's, where this cluster has ZooKeeper.");
      intake_.assume("eligible.leader.replicas.version", "0", "ZooKeeper has none");
    }
    const std::int64_t copies = intake_.value(replication_factor);
    if (surroundings_.brokers) {
      intake_.pin("brokers", *surroundings_.brokers);
      intake_.cap("brokers", copies + 1);
    }
    intake_.assume("brokers", std::to_string(copies), "one for each replica");
    intake_.cap("num.partitions", 3);
    if (intake_.value("min.insync.replicas") > 1 && !intake_.is("acks", "all")) {
      intake_.note(
          fmt::format("{} holds up no write under {}.", intake_.cite("min.insync.replicas"), intake_.cite("acks")));
    }
    if (intake_.is_pinned("flush.ms") && !intake_.is_pinned("log.flush.scheduler.interval.ms")) {
      intake_.warn(intake_.cite("flush.ms") + " does nothing unless log.flush.scheduler.interval.ms is set.");
    }
  }

  void read_consumer() {
    intake_.place_of(role::consumer, "group.id");
    if (const std::optional<std::string> where = intake_.place_of(role::consumer, "group.instance.id")) {
      intake_.pin("group.instance.id", {"each", *where});
    }
    if (surroundings_.concurrency && detail::parse_count(surroundings_.concurrency->text).value_or(0) > 2) {
      intake_.pin("consumers", *surroundings_.concurrency);
      intake_.cap("consumers", 3);
    }
    intake_.assume("consumers", "2", "enough for a rebalance");
    by_client(is_librdkafka_, "isolation.level", "read_committed");
    by_client(client_.version < (is_librdkafka_ ? Version{{1, 7}} : Version{{3}}), "session.timeout.ms", "10000");
    read_word("auto.offset.reset", {{"earliest", "earliest"},
                                    {"smallest", "earliest"},
                                    {"beginning", "earliest"},
                                    {"latest", "latest"},
                                    {"largest", "latest"},
                                    {"end", "latest"},
                                    {"none", "none"},
                                    {"error", "none"}});
    // A group takes the first strategy, and is cooperative only if all of them are.
    read_word("partition.assignment.strategy", {{"*cooperativestickyassignor", "cooperative-sticky"},
                                                {"cooperative-sticky", "cooperative-sticky"},
                                                {"*cooperativestickyassignor,*", "sticky"},
                                                {"*range*", "range"},
                                                {"*roundrobin*", "roundrobin"},
                                                {"*sticky*", "sticky"}});
  }

  /// Of a list, the first item decides; a pattern with a comma can look at the rest.
  void read_word(std::string_view key, std::initializer_list<std::pair<std::string_view, std::string_view>> words) {
    if (intake_.is_pinned(key)) {
      intake_.place_of(role::consumer, key);
      return;
    }
    const std::optional<Sourced> given = intake_.take(role::consumer, key);
    if (!given) {
      return;
    }
    const std::size_t comma = given->text.find(',');
    const std::string first = std::string(detail::trim(given->text.substr(0, comma)));
    for (const auto& [pattern, word] : words) {
      if (detail::matches(pattern, comma == std::string::npos ? first : first + ",") ||
          (word != "cooperative-sticky" && detail::matches(pattern, first))) {
        intake_.pin(key, {std::string(word), given->where});
        return;
      }
    }
    if (!given->text.starts_with("by_duration:") && std::ranges::count(given->text, '.') < 2) {
      intake_.pin(key, *given);
    }
    intake_.warn(fmt::format("{}: this {} is not modelled, so the default is taken.", given->where, key));
  }

  void read_commit_style() {
    constexpr auto styles = std::to_array<std::string_view>({"auto", "after", "before", "transaction", "threads"});
    const std::optional<Sourced> flag = intake_.flag("--commit-style");
    const std::string_view style = flag ? detail::find_named(styles, *flag, "commit style", std::identity{}) : "";
    if (style == "threads") {
      intake_.pin("workers", {"3", "--commit-style"});
    } else if (!style.empty()) {
      intake_.force("enable.auto.commit", style == "auto" ? "true" : "false", "--commit-style");
      intake_.pin("commit", {style == "auto" ? "after" : std::string(style), "--commit-style"});
    }
    if (is_spring_) {
      intake_.assume("enable.auto.commit", "false", "Spring's listener containers turn it off");
      intake_.warn(
          "Spring's default error handler skips a record after ten failed attempts; the model's processing does not "
          "fail.");
    }
    if (const std::optional<Sourced>& mode = surroundings_.ack_mode) {
      constexpr auto modes = std::to_array<std::string_view>(
          {"batch", "record", "time", "count", "counttime", "manual", "manualimmediate"});
      const bool is_manual =
          detail::find_named(modes, {detail::squashed(mode->text), mode->where}, "ack mode", std::identity{})
              .starts_with("manual");
      if (is_manual && intake_.is("enable.auto.commit", "true")) {
        detail::refuse(mode->where, "Spring refuses a manual ack mode with " + intake_.cite("enable.auto.commit"));
      }
      if (!is_manual) {
        intake_.pin("commit", {"after", mode->where});
      }
    }
    if (intake_.is("enable.auto.commit", "false")) {
      intake_.assume("commit", "after", "the application commits after processing; see --commit-style");
    } else if (is_librdkafka_ && intake_.is("enable.auto.offset.store", "true")) {
      intake_.warn(intake_.cite("enable.auto.offset.store") +
                   " lets librdkafka commit a record before it is processed.");
    }
    if (intake_.is("commit", "transaction")) {
      intake_.assume("sink", "topic", "the transaction's output is the effect");
    }
  }

  detail::Intake intake_;
  Surroundings surroundings_;
  Release broker_;
  Release client_;
  bool is_librdkafka_ = false;
  bool is_spring_ = false;
  bool asks_for_idempotence_ = false;
};

}  // namespace

detail::Imported import_files(const Protocol& protocol, const detail::ImportRequest& request) {
  return Interpretation(protocol, request).finish();
}

}  // namespace weir::kafka
