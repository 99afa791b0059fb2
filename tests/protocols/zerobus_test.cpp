#include <weir/world.hpp>
#include <weir/zerobus/client.hpp>
#include <weir/zerobus/producer.hpp>
#include <weir/zerobus/protocol.hpp>
#include <weir/zerobus/table.hpp>

#include "protocols/experiments.hpp"

namespace weir::test::zerobus_stories {

using namespace std::chrono_literals;
using namespace zerobus;
using Numbers = std::vector<std::uint32_t>;

/// One stream of three records, under the real defaults, in a world driven by hand.
class Story : public World {
 public:
  explicit Story(Pins pins = {}, Tracer* tracer = nullptr) : World(system_of(std::move(pins)), 0, tracer) {}

  const ActorId server = id("server");
  const ActorId client = id("client-0");

  [[nodiscard]] const Client& sdk() const { return actor<Client>(client); }
  [[nodiscard]] std::uint32_t confirmed() const { return actor<Source>(id("source-0")).confirmed; }
  /// Which of the source's records each row of the table begins with.
  [[nodiscard]] Numbers table() const {
    Numbers firsts;
    for (const Row& row : actor<Table>(id("table")).rows) {
      firsts.push_back(row.payload.first);
    }
    return firsts;
  }
  void wait_for(Phase phase) {
    REQUIRE(run_until([&] { return sdk().stream.phase == phase; }));
  }
  /// Lets all three records become durable, but keeps their ack in the network.
  void withhold_acks() {
    hold<IngestRecordResponse>();
    run_for(1s);
    REQUIRE(sdk().stream.sent == 3);
  }
  Numbers finish_cleanly() {
    const RunResult run = finish();
    CHECK(run.violation.value_or(Violation{}).sentence.empty());
    CHECK(run.finished);
    return table();
  }

 private:
  static System system_of(Pins pins) {
    pins.try_emplace("records", "3");
    Scenario scenario = pinning(pins);
    scenario.defaults = true;
    const Experiment experiment(protocol(), scenario);
    return experiment.build(experiment.setup(0));
  }
};

TEST_CASE("an ack means durable and the table follows about five seconds later") {
  Story story;
  REQUIRE(story.run_until([&] { return story.confirmed() == 3; }));
  CHECK(story.now() < 200ms);
  CHECK(story.table().empty());
  REQUIRE(story.run_until([&] { return story.table().size() == 3; }));
  CHECK(story.now() / 1s == 5);
}

TEST_CASE("a full buffer blocks ingest and a batch takes one place in it") {
  Story story(Pins{{"records", "9"}, {"batch_records", "3"}, {"max_inflight_requests", "2"}});
  story.hold<IngestRecordResponse>();
  story.run_for(1s);
  CHECK(story.sdk().blocked);
  CHECK(story.sdk().stream.submitted_records == 3);
  CHECK(story.sdk().transport.next_offset == WireOffset{2});
  CHECK(story.finish_cleanly() == Numbers{0, 1, 3, 4, 6, 7});
}

TEST_CASE("a lost ack repeats records on a standard stream and not on a persistent one") {
  const bool persistent = GENERATE(false, true);
  Story story(Pins{{"stream_type", persistent ? "persistent" : "standard"}});
  story.withhold_acks();
  story.disconnect(story.client);
  CHECK(story.finish_cleanly() == (persistent ? Numbers{0, 1, 2} : Numbers{0, 1, 2, 0, 1, 2}));
}

TEST_CASE("wire offsets start again on a new connection and logical ones go on") {
  Story story(Pins{{"wait", "each"}});
  REQUIRE(story.run_until([&] { return story.sdk().stream.watermark == LogicalOffset{1}; }));
  story.hold<IngestRecordRequest>();
  story.disconnect(story.client);
  story.run_for(1s);
  REQUIRE(story.held<IngestRecordRequest>().size() == 1);
  CHECK(story.held<IngestRecordRequest>().front().offset_id == WireOffset{0});
  CHECK(story.sdk().stream.buffer.front().offset == LogicalOffset{2});
}

TEST_CASE("a persistent stream stores once across a crash between write and sync") {
  const bool loses_power = GENERATE(false, true);
  Story story(Pins{{"stream_type", "persistent"}});
  REQUIRE(story.run_until([&] { return story.actor<Server>(story.server).syncing; }));
  loses_power ? story.lose_power(story.server) : story.crash(story.server);
  story.start(story.server);
  CHECK(story.finish_cleanly() == Numbers{0, 1, 2});
}

TEST_CASE("a minute without an ack ends the connection") {
  Story story;
  story.withhold_acks();
  story.wait_for(Phase::connecting);
  CHECK(story.now() / 1s == 60);
}

TEST_CASE("five attempts two seconds apart and then the records are handed back and ingested again") {
  Story story;
  story.withhold_acks();
  story.crash(story.server);
  story.wait_for(Phase::closed);
  CHECK(story.now() / 1s == 1 + (4 * 2));
  CHECK(story.sdk().unacked.size() == 3);
  CHECK(story.finish_cleanly() == Numbers{0, 1, 2, 0, 1, 2});
  CHECK(story.sdk().stream.id.number == 1);
}

TEST_CASE("a fatal status is not retried and a retryable one is unless recovery is off") {
  const auto [point, recovery, fails] =
      GENERATE(std::tuple{&server_rejects, "true", true}, std::tuple{&server_unavailable, "true", false},
               std::tuple{&server_unavailable, "false", true});
  Story story(Pins{{"recovery", recovery}});
  story.wait_for(Phase::streaming);
  story.fail_next(*point);
  story.run_for(1s);
  CHECK(story.sdk().stream.failed == fails);
}

TEST_CASE("the first creation survives one rejection of its credentials") {
  Story story;
  story.fail_next(server_rejects);
  story.wait_for(Phase::streaming);
  CHECK(story.sdk().stream.id.number == 0);
}

TEST_CASE("a close signal pauses the client until its acks have come") {
  Story story(Pins{{"server.rotation_interval_ms", "20"}, {"server.max_rotations", "1"}});
  story.wait_for(Phase::paused);
  CHECK(story.finish_cleanly() == Numbers{0, 1, 2});
}

TEST_CASE("a pause that runs out is followed by half a second more for acks") {
  Story story(Pins{
      {"server.rotation_interval_ms", "20"}, {"server.max_rotations", "1"}, {"stream_paused_max_wait_time_ms", "10"}});
  story.hold<IngestRecordResponse>();
  story.wait_for(Phase::half_closed);
  const Duration half_closed_at = story.now();
  story.wait_for(Phase::connecting);
  CHECK(story.now() - half_closed_at == 500ms);
}

TEST_CASE("an oversized batch is refused and so the work never finishes") {
  const Pins pins{
      {"records", "5"}, {"batch_records", "2"}, {"record_bytes", "1000"}, {"max_ingest_payload_bytes", "1500"}};
  CHECK_CONTAINS(outcome(campaign(protocol(), pinning(pins), 20)), "progress: ");
}

TEST_CASE("waiting again thousands of times for each record is slow but not stuck", "[long]") {
  Scenario scenario =
      pinning({{"records", "6000"}, {"wait", "each"}, {"flush_timeout_ms", "1"}, {"server.ack_interval_ms", "1000"}});
  scenario.defaults = true;
  scenario.faults.emplace();
  CHECK(outcome(campaign(protocol(), scenario, 1)) == "pass");
}

class CallbackLog final : public Tracer {
 public:
  void on(const TraceEvent& event) override {
    if (event.kind != TraceEvent::Kind::called) {
      return;
    }
    if (const auto* ack = event.value.get_if<OnAck>()) {
      text += "ack " + std::to_string(ack->submission.offset.value) + ", ";
    } else if (const auto* error = event.value.get_if<OnError>()) {
      text += "error " + std::to_string(error->submission.offset.value) + ", ";
    }
  }
  std::string text;
};

TEST_CASE("each submission gets one callback and errors follow acks") {
  CallbackLog callbacks;
  Story story(Pins{{"ack_callback", "true"}, {"recovery", "false"}, {"server.ack_covers", "least"}}, &callbacks);
  REQUIRE(story.run_until([&] { return story.sdk().stream.watermark == LogicalOffset{0}; }));
  story.disconnect(story.client);
  story.run_for(1s);
  CHECK(callbacks.text == "ack 0, error 1, error 2, ");
}

TEST_CASE("a client crash loses source records only if they are confirmed on ingest") {
  const std::string confirm = GENERATE("ingest", "wait", "flush", "callback");
  Story story(Pins{{"confirm", confirm}});
  story.hold<IngestRecordRequest>();
  story.run_for(1s);
  story.crash(story.client);
  CHECK(story.finish().violation.value_or(Violation{}).property == (confirm == "ingest" ? "no-loss" : ""));
}

TEST_CASE("stored-once fails on standard streams and holds on persistent ones") {
  Scenario scenario{.properties = named({"stored-once"})};
  CHECK_CONTAINS(outcome(campaign(protocol(), scenario, 1000)), "stored-once: A second copy");
  CHECK(outcome(campaign(protocol(), pinning({{"stream_type", "persistent"}}), effort(5000))) == "pass");
}

TEST_CASE("only a batch lets a bad ack through and one lost disk loses data") {
  const auto bad_acks_with = [](const Pins& pins, bool fixed) {
    Scenario scenario = pinning(pins);
    scenario.faults = named({"bad-acks", "disconnect"});
    scenario.fixed = fixed;
    return outcome(campaign(protocol(), scenario, effort(1500)));
  };
  CHECK(bad_acks_with({{"batch_records", "1"}}, false) == "pass");
  CHECK(bad_acks_with({}, true) == "pass");
  CHECK_CONTAINS(bad_acks_with({{"batch_records", "3"}}, false), "cumulative-ack: ");
  CHECK_CONTAINS(outcome(campaign(protocol(), {.faults = named({"disk-loss"})}, 1000)), "no-loss: ");
}

TEST_CASE("the checker decides every property for both kinds of stream", "[long]") {
  const CheckResult result =
      check(Experiment(protocol(), pinning({{"stream_type", GENERATE("standard", "persistent")}}), Driver::checker),
            {.jobs = 2});
  CHECK(outcome(result) == "pass");
  CHECK(result.cut_off.total() == 0);
  for (const PropertyCount& property : result.tally.properties) {
    CHECK(property.exercised > 0);
  }
}

TEST_CASE("two streams are interchangeable") {
  Scenario scenario = pinning({{"streams", "2"}, {"records", "1"}});
  scenario.faults.emplace();
  const Experiment experiment(protocol(), scenario, Driver::checker);
  const CheckResult merged = check(experiment, {.symmetry = true});
  CHECK(outcome(merged) == "pass");
  CHECK(merged.states < check(experiment, {}).states * 2 / 3);
}

}  // namespace weir::test::zerobus_stories
