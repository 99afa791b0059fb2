#include <weir/kafka/detail/deployment.hpp>

#include "client/consumer.hpp"
#include "server/broker.hpp"
#include "server/controller.hpp"
#include "server/group_coordinator.hpp"
#include "server/transaction_coordinator.hpp"
#include "workload/read_back.hpp"

namespace weir::kafka {

namespace {

Cluster cluster_of(const Options& option) {
  Cluster layout{option};
  layout.has_output_topic = option.processes_in_transactions();
  if (option.subscription == TopicChoice::pattern) {
    layout.last_topic_created_after = option.topic_created_after;
  }
  return layout;
}

// A group that never resets cannot start unless an operator has given it offsets.
PartitionOffsets first_offsets(const Options& option) {
  PartitionOffsets offsets;
  for (Partition partition; option.offset_reset == OffsetReset::none && partition.value < option.input_partitions();
       ++partition) {
    offsets.push_back({partition, Offset{}});
  }
  return offsets;
}

/// Makes the sink and the read-back wait as long as a client with these settings needs.
void allow_for(const Options& client, Workload& work) {
  work.sink_patience = std::max(
      work.sink_patience, client.session_timeout + client.initial_rebalance_delay + (4 * client.heartbeat_interval));
  if (client.acks == Acks::none) {
    const std::uint64_t bytes = std::uint64_t{client.records} * client.record_bytes;
    const Duration each = std::chrono::seconds(bytes / client.bytes_per_second) + (4 * client.latency) +
                          (2 * client.sync_time * client.records);
    work.time_in_transit = each * client.producers;
  }
}

}  // namespace

Deployment::Deployment(Options option, const Placement& of_sources, ClientOptions clients)
    : option_(std::move(option)),
      clients_(std::move(clients)),
      cluster_(cluster_of(option_)),
      link_{around(option_.latency), option_.bytes_per_second} {
  add_cluster();
  add_coordinators();
  configure_servers();
  for (std::uint32_t index = 0; index < option_.producers; ++index) {
    add_source(index, of_sources);
  }
  if (option_.consumers > 0) {
    sink_ = system_.add("sink", Sink{}, {.reliable = true, .awaited = true});
  }
}

System Deployment::finish() && {
  const ActorId read_back = system_.add("auditor", ReadBack{applications_}, {.reliable = true});
  reach_brokers(read_back);
  configure_consumer({read_back}, option_);

  allow_for(option_, option_);
  for (const auto& [name, own] : clients_) {
    allow_for(own, option_);
  }
  std::vector<ActorId> users = std::move(sources_);
  users.insert(users.end(), applications_.begin(), applications_.end());
  users.push_back(read_back);
  if (sink_) {
    users.push_back(sink_);
  }
  system_.configure(option_.bugs);
  system_.configure(std::move(cluster_));
  system_.configure<Workload>(users, std::move(option_));
  return std::move(system_);
}

const Options& Deployment::options_of(ActorId client) const {
  const auto own = clients_.find(system_.name(client));
  return own == clients_.end() ? option_ : own->second;
}

// They are all the actors so far.
void Deployment::configure_servers() {
  BrokerConfig config = option_;
  config.group_consumer_session_timeout = option_.session_timeout;
  config.group_consumer_heartbeat_interval = option_.heartbeat_interval;
  system_.configure(system_.ids(), config);
  system_.configure<NetworkConfig>(system_.ids(), option_);
}

void Deployment::configure_producer(std::initializer_list<ActorId> actors, const Options& option) {
  system_.configure<ProducerConfig>(actors, option);
  system_.configure<NetworkConfig>(actors, option);
  system_.configure(actors, option.library);
}

void Deployment::configure_consumer(std::initializer_list<ActorId> actors, const Options& option) {
  system_.configure<ConsumerConfig>(actors, option);
  system_.configure<NetworkConfig>(actors, option);
  system_.configure(actors, option.library);
}

void Deployment::reach_brokers(ActorId client) {
  for (const ActorId broker : cluster_.broker_actors) {
    if (broker != client) {
      system_.allow_connections(client, broker, link_);
    }
  }
}

void Deployment::add_cluster() {
  cluster_.controller = system_.add("controller", Controller(cluster_), {.reliable = true});
  for (BrokerId id; id.value < option_.brokers; ++id) {
    cluster_.broker_actors.push_back(
        system_.add(numbered("broker", id.value), Broker(id, cluster_), {.disk = around(option_.sync_time)}));
  }
  for (const ActorId broker : cluster_.broker_actors) {
    system_.allow_connections(broker, cluster_.controller, {{Duration{1}, 2 * option_.controller_latency}});
    reach_brokers(broker);
  }
}

void Deployment::add_coordinators() {
  if (option_.consumers > 0) {
    const ActorId topic = system_.add("__consumer_offsets", InternalTopic{}, {.reliable = true});
    cluster_.group_coordinator =
        system_.add("group-coordinator", GroupCoordinator(topic, cluster_, first_offsets(option_)));
  }
  if (!option_.has_transactions()) {
    return;
  }
  const ActorId topic = system_.add("__transaction_state", InternalTopic{}, {.reliable = true});
  const ActorId coordinator = system_.add("txn-coordinator", TransactionCoordinator(topic, cluster_));
  cluster_.transaction_coordinator = coordinator;
  reach_brokers(coordinator);
  for (const ActorId broker : cluster_.broker_actors) {
    system_.allow_connections(broker, coordinator, link_);
  }
  if (option_.processes_in_transactions()) {
    system_.allow_connections(coordinator, cluster_.group_coordinator, link_);
    system_.allow_connections(cluster_.group_coordinator, coordinator, link_);
  }
}

ActorId Deployment::place_transactional_producer(ActorId producer, ActorId application, ProducerId id) {
  const ActorId manager =
      system_.add(system_.name(producer) + "-txn", TransactionManager{application, producer, id}, {.beside = producer});
  system_.place(producer, Producer(manager, true, id, cluster_));
  system_.allow_connections(manager, cluster_.transaction_coordinator, link_);
  configure_producer({producer, manager}, options_of(producer));
  return manager;
}

void Deployment::add_source(std::uint32_t index, const Placement& placement) {
  const ActorId producer = system_.reserve(numbered("producer", index), placement);
  const ActorId source = system_.reserve(numbered("source", index), {.beside = producer, .awaited = true});
  reach_brokers(producer);
  sources_.push_back(source);
  if (option_.transactional_id == TransactionalId::unset) {
    configure_producer({producer}, options_of(producer));
    system_.place(producer, Producer(source, false, {}, cluster_));
    system_.place(source, Source{producer});
    return;
  }
  const ProducerId id{option_.transactional_id == TransactionalId::shared ? system_.find("producer-0") : producer};
  system_.place(source, Source{place_transactional_producer(producer, source, id)});
}

Deployment::Member Deployment::add_member(std::uint32_t index, const char* consumer_name,
                                          const char* application_name) {
  const ActorId consumer = system_.reserve(numbered(consumer_name, index));
  const ActorId member = system_.reserve(numbered("member", index), {.beside = consumer});
  const ActorId application = system_.reserve(numbered(application_name, index), {.beside = consumer});
  system_.place(consumer, Consumer(application, member, cluster_));
  if (option_.group_protocol == GroupProtocol::classic) {
    system_.place(member, ClassicMember{consumer});
  } else {
    system_.place(member, ConsumerGroupMember{consumer});
  }
  reach_brokers(consumer);
  system_.allow_connections(consumer, cluster_.group_coordinator, link_);
  system_.allow_connections(member, cluster_.group_coordinator, link_);
  configure_consumer({consumer, member, application}, options_of(consumer));
  applications_.push_back(application);
  return {consumer, application};
}

ActorId Deployment::add_reader(std::string name, ActorId application) {
  const ActorId reader = system_.add(std::move(name), Consumer(application, {}, cluster_), {.beside = application});
  reach_brokers(reader);
  configure_consumer({reader}, option_);
  return reader;
}

ActorId Deployment::add_output(std::string name, ActorId application) {
  const ActorId producer = system_.reserve(std::move(name), {.beside = application});
  const ActorId manager = place_transactional_producer(producer, application, {producer});
  reach_brokers(producer);
  system_.allow_connections(manager, cluster_.group_coordinator, link_);
  return manager;
}

}  // namespace weir::kafka
