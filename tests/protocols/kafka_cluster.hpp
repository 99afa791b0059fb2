#pragma once

#include <weir/errors.hpp>
#include <weir/kafka/protocol.hpp>
#include <weir/world.hpp>

#include <weir/kafka/detail/options.hpp>
#include "kafka/client/consumer.hpp"
#include "kafka/client/producer.hpp"
#include "kafka/server/broker.hpp"
#include "kafka/server/controller.hpp"
#include "protocols/experiments.hpp"

namespace weir::test::kafka_stories {

using namespace kafka;

inline Pins three_replicas() {
  return {{"default.replication.factor", "3"}, {"min.insync.replicas", "2"}, {"consumers", "0"}};
}

/// Kafka's defaults and these settings, in a world driven by hand. A record is sent every second.
class Cluster : public Defaults {
 public:
  explicit Cluster(const Pins& pins)
      : Defaults(protocol(), pins | Pins{{"records", "5"}, {"produce_interval_us", "1000000"}}) {}

  [[nodiscard]] ActorId broker(int index) const { return id("broker-" + std::to_string(index)); }
  [[nodiscard]] const Log& log(int index) const { return actor<Broker>(broker(index)).manager.replicas.front().log; }
  [[nodiscard]] const Controller& controller() const { return actor<Controller>(id("controller")); }
  [[nodiscard]] std::string state() const { return controller().image.partitions.front().text({}); }
  [[nodiscard]] std::size_t owned_by(int index) const {
    return actor<Consumer>(id("consumer-" + std::to_string(index))).state.owned.size();
  }
};

}  // namespace weir::test::kafka_stories
