// How topics come and go.
#include "controller.hpp"

namespace weir::kafka {

void Controller::bring_up(Context& ctx, Partition partition) {
  PartitionState& state = image.partitions[partition.value];
  // Every replica has the whole of an empty log, so those that are fenced count as having just left the ISR.
  state.leader_epoch = {};
  state.isr = state.replicas.members;
  const BrokerSet live = state.isr - image.fenced;
  const bool may_be_empty = broker_config(ctx).elr_version > 0;
  set_isr(ctx, partition, !live.empty() || may_be_empty ? live : BrokerSet{}.with(state.replicas.preferred));
  state.leader = state.replicas.first_in(live);
  if (!state.leader) {
    fallbacks[partition.value].last_known_leader = state.replicas.preferred;
  }
}

void Controller::publish_topics(Context& ctx) {
  publish(ctx);
  if (cluster(ctx).is_served) {
    ctx.call(cluster(ctx).observer, TopicsChanged{image.partitions});
  }
}

void Controller::on(Context& ctx, const TopicDue& /*due*/) {
  for (std::uint32_t index = 0; index < cluster(ctx).num_partitions; ++index) {
    bring_up(ctx, cluster(ctx).partition_of(cluster(ctx).topics - 1, index));
  }
  publish_topics(ctx);
}

void Controller::on(Context& ctx, const Forwarded& forwarded) {
  const Error error = std::visit([&](const auto& request) { return carry_out(ctx, request); }, forwarded.request);
  if (forwarded.client) {
    ctx.call(ctx.sender(), ForwardedResponse{forwarded.client, {error}});
  }
}

Error Controller::add_partitions(Context& ctx, const PartitionState& model, std::int32_t count,
                                 std::int32_t replication_factor, std::span<const Replicas> assignment,
                                 bool validate_only) {
  const std::uint32_t brokers = cluster(ctx).brokers;
  const BrokerSet all = Replicas::starting_at(0, brokers, brokers).members;
  const auto is_sound = [&](const Replicas& replicas) {
    return (replicas.members - all).empty() && std::cmp_equal(replicas.members.size(), replication_factor) &&
           replicas.preferred.value < brokers && replicas.members.contains(replicas.preferred);
  };
  if (!assignment.empty() && (std::ssize(assignment) != count || !std::ranges::all_of(assignment, is_sound))) {
    return Error::INVALID_REPLICA_ASSIGNMENT;
  }
  if (replication_factor <= 0 || std::cmp_greater(replication_factor, brokers) || image.fenced == all) {
    return Error::INVALID_REPLICATION_FACTOR;
  }
  if (count <= 0) {
    return Error::INVALID_PARTITIONS;
  }
  if (image.partitions.size() + static_cast<std::size_t>(count) > most_partitions) {
    return Error::POLICY_VIOLATION;
  }
  if (validate_only) {
    return Error::NONE;
  }
  for (std::size_t index = 0; std::cmp_less(index, count); ++index) {
    const Partition partition{static_cast<std::uint16_t>(image.partitions.size())};
    PartitionState state{.topic = model.topic, .config = model.config};
    state.replicas = assignment.empty() ? Replicas::starting_at(partition.value,
                                                                static_cast<std::uint32_t>(replication_factor), brokers)
                                        : assignment[index];
    image.partitions.push_back(state);
    fallbacks.emplace_back();
    bring_up(ctx, partition);
  }
  publish_topics(ctx);
  return Error::NONE;
}

Error Controller::carry_out(Context& ctx, const CreateTopic& request) {
  if (request.topic == Name{} || !partitions_of(image.partitions, request.topic).empty()) {
    return request.topic == Name{} ? Error::INVALID_TOPIC_EXCEPTION : Error::TOPIC_ALREADY_EXISTS;
  }
  if (request.topic < first_free_name) {
    const InternalTopic topic = internal_topic(request.topic, broker_config(ctx), cluster(ctx).brokers);
    return add_partitions(ctx, {.topic = request.topic, .config = topic.config},
                          static_cast<std::int32_t>(topic.partitions),
                          static_cast<std::int32_t>(topic.replication_factor), {}, request.validate_only);
  }
  const std::span assignment = request.assignment;
  if (!assignment.empty() && (request.partitions || request.replication_factor)) {
    return Error::INVALID_REQUEST;
  }
  const std::size_t count = assignment.empty() ? cluster(ctx).num_partitions : assignment.size();
  const std::uint32_t replicas = assignment.empty() ? cluster(ctx).replication_factor : assignment[0].members.size();
  return add_partitions(ctx, {.topic = request.topic, .config = request.config},
                        request.partitions.value_or(static_cast<std::int32_t>(count)),
                        request.replication_factor.value_or(static_cast<std::int32_t>(replicas)), assignment,
                        request.validate_only);
}

Error Controller::carry_out(Context& ctx, const CreatePartitions& request) {
  const Partitions present = partitions_of(image.partitions, request.topic);
  if (present.empty()) {
    return Error::UNKNOWN_TOPIC_OR_PARTITION;
  }
  const PartitionState first = image.partitions[present.front().value];
  if (request.count <= std::ssize(present) || first.is_internal()) {
    return Error::INVALID_PARTITIONS;
  }
  return add_partitions(ctx, first, request.count - static_cast<std::int32_t>(present.size()),
                        static_cast<std::int32_t>(first.replicas.members.size()), request.assignment,
                        request.validate_only);
}

Error Controller::carry_out(Context& ctx, const DeleteTopic& request) {
  const Partitions present = partitions_of(image.partitions, request.topic);
  if (present.empty() || request.topic < first_free_name) {
    return present.empty() ? Error::UNKNOWN_TOPIC_OR_PARTITION : Error::POLICY_VIOLATION;
  }
  for (const Partition partition : present) {
    PartitionState& state = image.partitions[partition.value];
    state = {
        .leader_epoch = state.leader_epoch + 1, .partition_epoch = state.partition_epoch + 1, .topic = state.topic};
    fallbacks[partition.value] = {};
  }
  publish_topics(ctx);
  return Error::NONE;
}

Error Controller::carry_out(Context& ctx, const AlterTopicConfig& request) {
  const Partitions present = partitions_of(image.partitions, request.topic);
  if (present.empty()) {
    return Error::UNKNOWN_TOPIC_OR_PARTITION;
  }
  for (const Partition partition : present) {
    PartitionState& state = image.partitions[partition.value];
    // Who was eligible under one minimum need not be under another.
    if (state.config.min_insync_replicas != request.config.min_insync_replicas) {
      fallbacks[partition.value].elr = {};
    }
    state.config = request.config;
    ++state.partition_epoch;
  }
  elect_where_leaderless(ctx);
  publish(ctx);
  return Error::NONE;
}

}  // namespace weir::kafka
