// What the newest release gets wrong, or does by design, too seldom for random faults to be sure of showing it.
#include "assembly.hpp"

namespace weir::pulsar {
namespace {

using FaultNames = std::initializer_list<std::string_view>;

bool has_any(const FaultRules& rules, FaultNames names) {
  return std::ranges::any_of(rules,
                             [&](const FaultRule& rule) { return rule.allowed && contains(names, rule.fault->name); });
}

bool has_outages(const FaultRules& rules) {
  return has_any(rules, {"disconnect", "partition", "pause", "restart", "crash", "power-loss", session_expires.name});
}

auto when_run(bool (*is_exposed)(const Options&, const FaultRules&)) {
  return [is_exposed](const Setup& setup, const FaultRules& rules) { return is_exposed(options_of(setup), rules); };
}

std::vector<OpenBug> of_storage() {
  const Assignments many_in_flight{{"send", "async"},
                                   {"produce_interval_us", "2000"},
                                   {"records", "30"},
                                   {"partitions", "0"},
                                   {"network.latency_us", "15000"}};
  return {
      {"replaced-bookie-ack",
       {"no-loss"},
       when_run([](const Options& option, const FaultRules& rules) {
         return counts_replaced_acks(option) && has_any(rules, {bookie_error.name, "drop", "partition"});
       }),
       many_in_flight,
       {bookie_error.name}},
      {"rollover-after-failed-close",
       {"stored-once"},
       when_run([](const Options& option, const FaultRules& rules) {
         return option.bugs.roll_over_after_failed_close && has_any(rules, {"drop", "partition"});
       }),
       {{"send", "async"}, {"produce_interval_us", "2000"}, {"records", "100"}},
       {"drop", "partition", bookie_error.name}},
      {"restart-erases-fence",
       {"no-loss"},
       when_run([](const Options& option, const FaultRules& rules) {
         return collects_fences_soon(option) && has_any(rules, {session_expires.name, "partition"}) &&
                has_any(rules, {"restart", "crash", "power-loss"});
       }),
       {{"records", "100"}, {"produce_interval_us", "3000000"}, {"partitions", "3"}},
       {session_expires.name, "restart"}},
  };
}

// Faults end soon after the producers do, so those that need a later fault produce slowly.
std::vector<OpenBug> of_consumers() {
  return {
      {"receive-overtakes-redeliver",
       {"at-least-once", "contiguous-commit"},
       when_run([](const Options& option, const FaultRules& rules) {
         return races_redelivery(option) && has_any(rules, {processing_fails.name});
       }),
       {{"partitions", "1"}, {"records", "100"}, {"produce_interval_us", "3000000"}, {"processing_time_us", "200000"}},
       {processing_fails.name}},
      {"forgotten-redelivery-counts",
       {"bounded-attempts"},
       when_run([](const Options& option, const FaultRules& rules) {
         return option.republishes() && !option.retries_by_topic() && (!option.is_shared() || has_outages(rules));
       }),
       {{"poison_every", "10"}, {"records", "10"}, {"produce_interval_us", "20000000"}},
       {}},
      {"unread-dead-letters",
       {"dead-letter", "at-least-once"},
       when_run([](const Options& option, const FaultRules& rules) {
         return deletes_dead_letters(option) && option.retention_time == Duration{} &&
                has_any(rules, {"restart", "crash", "power-loss"});
       }),
       {{"records", "30"}, {"produce_interval_us", "20000000"}},
       {"restart", "crash", "power-loss", processing_fails.name}},
      {"expired-backlog",
       {"at-least-once"},
       when_run([](const Options& option, const FaultRules& rules) {
         constexpr std::chrono::minutes longest_outage{15};
         return option.consumers > 0 && option.ttl > Duration{} && option.ttl + option.expiry_check < longest_outage &&
                has_outages(rules);
       }),
       {{"records", "2500"}, {"partitions", "0"}, {"send", "async"}, {"processing_time_us", "2000000"}},
       {}},
  };
}

}  // namespace

// An entry that is not on the replaced bookie must be waiting ahead of one that is.
bool counts_replaced_acks(const Options& option) {
  return option.bugs.replaced_ack_counts && option.ensemble_size > option.write_quorum &&
         option.bookies > option.ensemble_size;
}

// The former owner must go on writing until then. Beyond this bound that is the protocol's stated assumption.
bool collects_fences_soon(const Options& option) {
  constexpr std::chrono::minutes longest_unaware{5};
  return option.bugs.restart_erases_fence && option.brokers > 1 && option.gc_wait && *option.gc_wait < longest_unaware;
}

bool races_redelivery(const Options& option) {
  return option.bugs.receive_overtakes_redeliver && option.consumers > 0 && option.partitions > 0 &&
         option.ack == AckStyle::cumulative;
}

bool deletes_dead_letters(const Options& option) {
  return option.republishes() && option.is_shared() && option.dead_letter_subscription == InitialSubscription::unset &&
         (option.retention_time || option.retention_megabytes);
}

std::vector<OpenBug> open_bugs() {
  std::vector<OpenBug> all = of_storage();
  std::ranges::move(of_consumers(), std::back_inserter(all));
  return all;
}

}  // namespace weir::pulsar
