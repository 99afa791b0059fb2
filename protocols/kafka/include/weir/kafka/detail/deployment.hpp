// What a protocol needs to stand on Kafka: its settings, its promises, and a cluster to add its applications to.
#pragma once

#include <weir/common/assembly.hpp>
#include <weir/kafka/detail/options.hpp>

namespace weir::kafka {

std::vector<Setting> settings();
const Catalogue<Bugs>& catalogue();
/// Throws InputError for settings that Kafka refuses, or that the model cannot run.
void validate(const Options& option);
/// The promises that need no consumer.
void promise_of_logs(System& system, const Options& option);
Patience patience_for(const Options& option);

/// A cluster with its sources, its sink and its read-back, to which the caller adds the group's applications.
/// Each layer is there only if the settings use it.
class Deployment {
 public:
  struct Member {
    ActorId consumer;
    ActorId application;  ///< For the caller to place. It answers `AskProgress` and `LeaveDue`.
  };

  Deployment(Options option, const Placement& of_sources, ClientOptions clients = {});

  Member add_member(std::uint32_t index, const char* consumer_name, const char* application_name);
  /// A further consumer of this application, outside the group.
  ActorId add_reader(std::string name, ActorId application);
  /// A transactional producer of this application. Gives the actor that it talks to.
  ActorId add_output(std::string name, ActorId application);
  System finish() &&;

  [[nodiscard]] System& system() { return system_; }
  [[nodiscard]] const Options& options() const { return option_; }
  [[nodiscard]] ActorId sink() const { return sink_; }

 private:
  [[nodiscard]] const Options& options_of(ActorId client) const;

  void configure_consumer(std::initializer_list<ActorId> actors, const Options& option);
  void reach_brokers(ActorId client);

  void add_source(std::uint32_t index, const Placement& placement);
  ActorId place_transactional_producer(ActorId producer, ActorId application, Name id);

  Options option_;
  ClientOptions clients_;
  Cluster cluster_;

  System system_;
  ActorId sink_;
  std::vector<ActorId> sources_;
  std::vector<ActorId> applications_;
};

}  // namespace weir::kafka
