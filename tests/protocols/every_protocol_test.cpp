// What every registered protocol is held to. A new protocol joins by being in shipped_protocols().
#include <weir/generators.hpp>
#include <weir/properties.hpp>
#include <weir/shipped.hpp>

#include "protocols/experiments.hpp"

namespace weir::test::every_protocol {

std::vector<const Protocol*> streaming_protocols() {
  std::vector<const Protocol*> protocols = shipped_protocols();
  std::erase_if(protocols, [](const Protocol* protocol) {
    return std::ranges::count(protocol->probes, &monitors::record_acknowledged) == 0;
  });
  return protocols;
}

TEST_CASE(
    "the four core invariants and all else that is promised hold under generated workloads and settings and fault "
    "plans",
    "[long]") {
  REQUIRE_FALSE(streaming_protocols().empty());
  for (const Protocol* protocol : streaming_protocols()) {
    CAPTURE(protocol->name);
    std::map<std::string, std::uint64_t> exercised;
    for_all(200, [&] {
      // With every fix a protocol promises the most.
      const std::string flags = *any_below(2) == 0 ? "--fixed --jobs 1 --seed " : "--jobs 1 --seed ";
      const Trial bare = trial_of(*protocol, {}, flags + std::to_string(*any_below(1000)));
      const Finding finding = (*gen::fault_plan(*gen::settings(*gen::workload(bare)))).run(1);
      // In one run the faults may leave no record acknowledged.
      if (finding.verdict != Verdict::pass && !finding.sentence.ends_with("a record is acknowledged")) {
        RC_FAIL(finding.explain());
      }
      for (const auto& [property, count] : finding.exercised) {
        exercised[property] += count;
      }
    });
    for (const std::string_view property : core_properties) {
      CHECK(exercised[std::string(property)] > 0);
    }
  }
}

TEST_CASE("each bug of a newest release is sought where its own scenario exposes it") {
  for (const Protocol* protocol : shipped_protocols()) {
    for (const Bug& bug : protocol->bugs) {
      CAPTURE(bug.name);
      const Experiment own(*protocol, {.bug = Sourced{std::string(bug.name)}});
      CHECK((bug.open_in.empty() || std::ranges::count(own.exposed(), bug.name, &OpenBug::name) > 0));
    }
  }
}

TEST_CASE("a recorded script gives the same run as its seed") {
  for (const Protocol* protocol : shipped_protocols()) {
    const Experiment experiment(*protocol, protocol->name == "phold" ? pinning({{"events", "300"}}) : Scenario{});
    for (int seed = 1; seed <= effort(protocol->faults.empty() ? 5 : 200); ++seed) {
      CAPTURE(protocol->name, seed);
      const RunOptions seeded{.seed = static_cast<std::uint64_t>(seed)};
      const System system = experiment.build(experiment.setup(seeded.seed));
      Script script;
      const std::uint64_t digest = simulate(system, experiment.rules(), seeded).digest;
      REQUIRE(simulate(system, experiment.rules(), {.seed = seeded.seed, .recording = &script}).digest == digest);
      REQUIRE(simulate(system, experiment.rules(), {.script = &script}).digest == digest);
    }
  }
}

TEST_CASE("a bare protocol passes and reaches every probe", "[long]") {
  for (const Protocol* protocol : streaming_protocols()) {
    const CampaignResult result = campaign(*protocol, {}, static_cast<int>(protocol->default_seeds * 3 / 2));
    CHECK(outcome(result) == "pass");
    // Some need an operator, or a fault that the real system survives only with its fixes.
    std::vector<std::string_view> faults{"default"};
    for (const FaultPoint* point : protocol->fault_points) {
      faults.insert(faults.end(), point->timing == FaultPoint::Timing::at_a_time ? 1 : 0, point->name);
    }
    const CampaignResult operated = campaign(*protocol, {.faults = named(faults), .fixed = true}, 600);
    CHECK(outcome(operated) == "pass");
    for (const Probe* probe : protocol->probes) {
      CAPTURE(probe->name());
      CHECK((result.tally.reached(*probe) > 0 || operated.tally.reached(*probe) > 0 ||
             campaign(*protocol, {.fixed = true}, 1000).tally.reached(*probe) > 0));
    }
    for (const std::string_view fault : protocol->faults) {
      CAPTURE(fault);
      const FaultRules rules = no_faults(protocol->fault_points);
      const auto rule = std::ranges::find(rules, fault, [](const FaultRule& one) { return one.fault->name; });
      CHECK(result.tally.faults.at(static_cast<std::size_t>(rule - rules.begin())) > 0);
    }
  }
}

Trial of_bug(const Protocol& protocol, const Bug& bug) {
  return trial_of(protocol, {}, "--bug " + std::string(bug.name));
}

/// The bug's property, and those that the fixed settings promise at every seed.
std::string promises_of_fix(const Protocol& protocol, const Bug& bug) {
  const Experiment fixed(protocol, {.bug = Sourced{std::string(bug.name), "test"}, .fixed = true});
  std::vector<std::string_view> names;
  std::ranges::transform(all_properties, std::back_inserter(names), &PropertyDefinition::name);
  for (std::uint64_t seed = 1; seed <= 300; ++seed) {
    const System system = protocol.build(fixed.setup(seed));
    std::erase_if(names, [&](std::string_view name) {
      const auto monitor = std::ranges::find(system.monitors(), name, &System::Monitor::name);
      return name == progress_property ? !system.checks_progress()
                                       : monitor == system.monitors().end() || monitor->role != System::Role::promised;
    });
  }
  std::string flag = "--property " + std::string(bug.breaks);
  for (const std::string_view name : names) {
    flag.append(",").append(name);
  }
  return flag;
}

TEST_CASE("the fix of every known bug keeps every promise", "[long]") {
  for (const Protocol* protocol : shipped_protocols()) {
    for (const Bug& bug : protocol->bugs) {
      CAPTURE(bug.name);
      CHECK_THAT(of_bug(*protocol, bug).with("--fixed").with(promises_of_fix(*protocol, bug)), holds_for(1000));
    }
  }
}

TEST_CASE("the checker finds known bugs and passes their fixes", "[long]") {
  // Kafka's others need several faults on several brokers, which takes minutes or more.
  const std::set<std::string_view> of_kafka{"retry-reordering", "kafka-17754", "kafka-19446", "early-auto-commit",
                                            "commit-across-gap"};
  // The last two turn on delays, which mean nothing without time. The others, or their fixes, take 10 s or far more.
  const std::set<std::string_view> others{"commits-old-term",     "read-skips-write-back",
                                          "write-skips-majority", "unfenced-recovery-read",
                                          "replaced-bookie-ack",  "seam-skip",
                                          "failover-overlap",     "partitions-without-subscription"};
  for (const Protocol* protocol : shipped_protocols()) {
    for (const Bug& bug : protocol->bugs) {
      if ((protocol->name == "kafka" && !of_kafka.contains(bug.name)) || others.contains(bug.name)) {
        continue;
      }
      CAPTURE(bug.name);
      CHECK_THAT(of_bug(*protocol, bug), violates_under_check(std::string(bug.breaks)));
      CHECK_THAT(of_bug(*protocol, bug).with("--fixed"), holds_exhaustively());
    }
  }
}

}  // namespace weir::test::every_protocol
