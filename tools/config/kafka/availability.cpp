// How many brokers can be down at once. It follows from the settings, whichever brokers they are.
#include <fmt/format.h>

#include <weir/detail/spelling.hpp>

#include "config.hpp"

namespace weir::kafka {
namespace {

struct Margin {
  std::int64_t down;
  std::string reason;
};

/// A log takes as many in sync as it has, if it has fewer than are asked for.
Margin margin_of(std::string_view log, std::int64_t replicas, std::int64_t needed) {
  return {replicas - std::min(needed, replicas),
          fmt::format("{} needs {} of its {} replica{}", log, std::min(needed, replicas), replicas,
                      replicas == 1 ? "" : "s")};
}

}  // namespace

void work_out_availability(ConfigImport& config, const Surroundings& surroundings) {
  const auto given_or = [&](std::string_view setting, std::int64_t usual) {
    return config.is(setting, "unset") ? usual : config.value(setting);
  };
  const std::int64_t replicas = config.value("default.replication.factor");
  const std::int64_t in_sync = config.value("min.insync.replicas");
  // Where only a topic is described, nothing says that the cluster is as small.
  const std::int64_t usual_replicas = surroundings.brokers ? std::min<std::int64_t>(config.value("brokers"), 3) : 3;
  const std::int64_t voters = surroundings.voters == 0 && surroundings.has_combined_roles
                                  ? std::min<std::int64_t>(config.value("brokers"), 3)
                                  : surroundings.voters;
  const auto tolerate = [&](std::string_view activity, std::vector<Margin> margins) {
    if (voters > 0) {
      margins.push_back(
          {(voters - 1) / 2,
           fmt::format("a new leader needs {} of the {} brokers that are controllers too", (voters / 2) + 1, voters)});
    }
    Margin& least = *std::ranges::min_element(margins, {}, &Margin::down);
    config.tolerate({activity, "broker", least.down, std::move(least.reason)});
  };
  std::vector<Margin> writes{margin_of("a partition", replicas, config.is("acks", "all") ? in_sync : 1)};
  if (!config.is("transactional.id", "unset")) {
    writes.push_back(margin_of("the log of transactions",
                               given_or("transaction.state.log.replication.factor", usual_replicas),
                               given_or("transaction.state.log.min.isr", 2)));
  }
  tolerate("writes", std::move(writes));
  tolerate("reads", {margin_of("a partition", replicas, 1)});
  if (config.value("consumers") > 0) {
    const std::optional<Sourced> brokers_own = config.take(role::broker, "min.insync.replicas");
    const std::int64_t needed =
        config.has(role::topic, "min.insync.replicas") && surroundings.has_brokers_file
            ? static_cast<std::int64_t>(detail::parse_count(brokers_own.value_or(Sourced{}).text).value_or(1))
            : in_sync;
    tolerate("commits",
             {margin_of("the log of offsets", given_or("offsets.topic.replication.factor", usual_replicas), needed)});
  }
}

}  // namespace weir::kafka
