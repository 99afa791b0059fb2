// The workload is laid down before a run, so that two designs get the same events at the same costs.
#include <map>
#include <weir/detail/random.hpp>

#include "../assembly.hpp"

namespace weir::differential {
namespace {

using detail::Random;

constexpr std::uint32_t straggler_odds = 100;

Random stream(const Options& option, std::string_view purpose) { return {option.seed, detail::hash_text(purpose)}; }
bool happens(Random& random, std::uint32_t percent) { return random.below(100) < percent; }

/// In the order in which they happen. A flow's next event is due some events after its last.
std::vector<Event> make_flows(const Options& option, const kafka::Options& cluster) {
  Random random = stream(option, "flows");
  std::vector<Event> events;
  std::multimap<std::uint32_t, Event> due;
  for (std::uint32_t turn = 0; turn < cluster.records; ++turn) {
    const bool goes_on = !due.empty() && due.begin()->first <= turn;
    Event event =
        goes_on ? due.extract(due.begin()).mapped() : Event{EventType::click, random.below(option.users), turn};
    event.time = cluster.produce_interval * turn;
    events.push_back(event);
    if (event.type != EventType::purchase &&
        happens(random, event.type == EventType::click ? option.install_percent : option.purchase_percent)) {
      event.type = static_cast<EventType>(event.stage() + 1);
      due.emplace(turn + 1 + random.below(option.flow_gap), event);
    }
  }
  return events;
}

void add_costs(std::vector<Event>& events, const Options& option, Duration mean) {
  Random random = stream(option, "costs");
  const Duration spread = mean * option.cost_spread_percent / 100;
  for (Event& event : events) {
    event.cost = mean - spread + Duration(random.below(static_cast<std::uint32_t>(2 * spread.count()) + 1));
    event.cost *= random.one_in(straggler_odds) ? option.straggler_factor : 1;
  }
}

std::multimap<std::uint32_t, Event> in_order_of_arrival(const std::vector<Event>& events, const Options& option) {
  Random random = stream(option, "lateness");
  std::multimap<std::uint32_t, Event> arrivals;
  for (std::uint32_t turn = 0; turn < events.size(); ++turn) {
    const std::uint32_t lateness = 2 + random.below(option.late_by);
    arrivals.emplace(turn + (happens(random, option.late_percent) ? lateness : 0), events[turn]);
  }
  return arrivals;
}

std::uint32_t home_of(std::uint32_t user, const Options& option, std::uint32_t partitions) {
  Random random(option.seed, user);
  const std::uint32_t even = random.below(partitions);
  return happens(random, option.hot_percent) ? 0 : even;
}

}  // namespace

Workload make_workload(const Options& option, const kafka::Options& cluster) {
  std::vector<Event> events = make_flows(option, cluster);
  add_costs(events, option, cluster.processing_time);

  Workload workload;
  workload.events.resize(cluster.num_partitions);
  Random strays = stream(option, "strays");
  for (auto [turn, event] : in_order_of_arrival(events, option)) {
    const std::uint32_t home = home_of(event.user, option, cluster.num_partitions);
    const std::uint32_t elsewhere = strays.below(cluster.num_partitions);
    const std::uint32_t partition = happens(strays, option.stray_percent) ? elsewhere : home;
    event.has_strayed = partition != home;
    workload.events[partition].push_back(event);
    workload.destinations.push_back(cluster.partition_of(0, partition));
  }

  Random speeds = stream(option, "workers");
  workload.slowness_percent.resize(std::size_t{cluster.consumers} * cluster.workers);
  std::ranges::generate(workload.slowness_percent,
                        [&] { return 100 + speeds.below((100 * (option.slowest_worker - 1)) + 1); });
  return workload;
}

}  // namespace weir::differential
