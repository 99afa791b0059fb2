// Membership, under both protocols.
#include <fmt/format.h>
#include <re2/re2.h>

#include <set>
#include "apis.hpp"

namespace weir::kafka {
namespace {

/// False if it is not a pattern.
bool match_topics(const Service& service, Service::Interest& interest) {
  if (interest.pattern.empty() || interest.matched_at == service.topic_changes) {
    return true;
  }
  const RE2 pattern(interest.pattern, RE2::Quiet);
  if (!pattern.ok()) {
    interest = {interest.topics};
    return false;
  }
  interest.matched_at = service.topic_changes;
  interest.matched.clear();
  for (const auto& [name, first] : service.directory.first_partitions()) {
    if (RE2::FullMatch(service.names[name], pattern)) {
      interest.matched.push_back(name);
    }
  }
  return true;
}

/// Nothing if its pattern is not valid.
std::optional<std::vector<Name>> topics_of_interest(const Exchange& exchange, const GroupMetadata& sender,
                                                    const api::ConsumerGroupHeartbeatRequest& request) {
  Service::Interest& interest = exchange.service->interests[{sender.group, sender.member}];
  if (request.subscribed_topic_names) {
    interest.topics.clear();
    std::ranges::transform(*request.subscribed_topic_names, std::back_inserter(interest.topics),
                           [&](const std::string& topic) { return exchange.announce(topic); });
  }
  if (request.subscribed_topic_regex && interest.pattern != *request.subscribed_topic_regex) {
    interest = {interest.topics, *request.subscribed_topic_regex};
  }
  if (!match_topics(*exchange.service, interest)) {
    return std::nullopt;
  }
  std::set<Name> all(interest.topics.begin(), interest.topics.end());
  all.insert(interest.matched.begin(), interest.matched.end());
  all.erase(Name{});
  return std::vector(all.begin(), all.end());
}

Partitions owned_partitions(const Directory& directory, std::span<const api::ByTopic<std::int32_t>> topics) {
  Partitions owned;
  for (const api::ByTopic<std::int32_t>& topic : topics) {
    for (const std::int32_t index : topic.partitions) {
      if (const Partition partition = directory.find(topic, index); partition != unknown_partition) {
        owned.push_back(partition);
      }
    }
  }
  return owned;
}

}  // namespace

void handle(Exchange& exchange, const api::JoinGroupRequest& request, api::JoinGroupResponse& response) {
  constexpr std::int16_t first_requiring_member_id = 4;
  constexpr std::int16_t first_with_skip_assignment = 9;
  Service& service = *exchange.service;
  response.member_id = request.member_id;
  if (request.group_id.empty()) {
    response.error = code_of(Error::INVALID_GROUP_ID);
    return;
  }
  JoinGroup question{.sender = exchange.sender(request.group_id, request.member_id, 0, request.group_instance_id),
                     .session_timeout = milliseconds_of(request.session_timeout_ms),
                     .rebalance_timeout = milliseconds_of(std::max(request.rebalance_timeout_ms, 1)),
                     .protocol_type = service.names.add(request.protocol_type),
                     .requires_member_id = exchange.version() >= first_requiring_member_id,
                     .client_id = service.names.add(exchange.header.client_id)};
  for (const auto& [name, metadata] : request.protocols) {
    question.protocols.push_back({service.names.add(name), service.names.add(metadata.data)});
  }
  exchange.ask<JoinGroupResponse>(std::move(question), [&](const JoinGroupResponse& answer) {
    response.error = code_of(answer.error);
    response.member_id = answer.member ? service.text_of(answer.member) : request.member_id;
    if (answer.error != Error::NONE) {
      return;
    }
    response.generation_id = answer.generation.value;
    response.protocol_type = request.protocol_type;
    response.protocol_name = service.names[answer.protocol];
    response.leader = service.text_of(answer.leader);
    response.skip_assignment = answer.skip_assignment;
    // An older client is kept from assigning by being told that its former self leads.
    if (answer.skip_assignment && exchange.version() < first_with_skip_assignment) {
      response.leader = request.group_instance_id.value_or("") + "-former";
      return;
    }
    for (const auto& [id, instance, metadata] : answer.members) {
      response.members.push_back(
          {service.text_of(id), service.names.or_null(instance), {service.names[std::get<Name>(metadata)]}});
    }
  });
}

void handle(Exchange& exchange, const api::SyncGroupRequest& request, api::SyncGroupResponse& response) {
  Service& service = *exchange.service;
  SyncGroup question{
      exchange.sender(request.group_id, request.member_id, request.generation_id, request.group_instance_id)};
  for (const auto& [member, assignment] : request.assignments) {
    question.assignments.emplace_back(service.member_of(member), service.names.add(assignment.data));
  }
  exchange.ask<SyncGroupResponse>(std::move(question), [&](const SyncGroupResponse& answer) {
    response = {code_of(answer.error),
                service.names.or_null(answer.protocol_type),
                service.names.or_null(answer.protocol),
                {service.names[std::get<Name>(answer.assignment)]}};
  });
}

void handle(Exchange& exchange, const api::HeartbeatRequest& request, api::HeartbeatResponse& response) {
  exchange.ask<HeartbeatResponse>(
      Heartbeat{exchange.sender(request.group_id, request.member_id, request.generation_id, request.group_instance_id)},
      [&](const HeartbeatResponse& answer) { response.error = code_of(answer.error); });
}

void handle(Exchange& exchange, const api::LeaveGroupRequest& request, api::LeaveGroupResponse& response) {
  for (const api::LeaveGroupRequest::Member& member : request.members) {
    exchange.ask<GroupResponse>(
        LeaveGroup{exchange.sender(request.group_id, member.member_id, 0, member.group_instance_id)},
        [&](const GroupResponse& answer) {
          if (is_of_coordinator(answer.error)) {
            response.error = code_of(answer.error);
          } else {
            response.members.push_back({member.member_id, member.group_instance_id, code_of(answer.error)});
          }
        });
  }
}

void handle(Exchange& exchange, const api::ConsumerGroupHeartbeatRequest& request,
            api::ConsumerGroupHeartbeatResponse& response) {
  Service& service = *exchange.service;
  const std::string assignor = request.server_assignor.value_or("uniform");
  if (assignor != "uniform" && assignor != "range") {
    response = {codes::unsupported_assignor, "The server's assignors are uniform and range"};
    return;
  }
  const bool joins = request.member_epoch == 0;
  if (request.group_id.empty() || (joins && !request.subscribed_topic_names && !request.subscribed_topic_regex)) {
    response = {code_of(Error::INVALID_REQUEST), "A member needs a group id, and a subscription when it joins"};
    return;
  }
  const bool needs_id = joins && request.member_id.empty() && exchange.version() == 0;
  const std::string id = needs_id ? fmt::format("weir-joiner-{}", service.interests.size()) : request.member_id;
  ConsumerGroupHeartbeat question{
      .sender = exchange.sender(request.group_id, id, request.member_epoch, request.instance_id),
      .wants_range = assignor == "range",
      .client_id = service.names.add(exchange.header.client_id)};
  question.topics = topics_of_interest(exchange, question.sender, request);
  if (!question.topics) {
    response = {codes::invalid_regular_expression, "The subscription is not a pattern of RE2"};
    return;
  }
  if (request.topic_partitions) {
    question.owned = owned_partitions(service.directory, *request.topic_partitions);
  }
  if (request.rebalance_timeout_ms >= 0) {
    question.rebalance_timeout = milliseconds_of(request.rebalance_timeout_ms);
  }
  exchange.ask<ConsumerGroupHeartbeatResponse>(
      std::move(question), [&, id](const ConsumerGroupHeartbeatResponse& answer) {
        response.error = code_of(answer.error);
        if (answer.error != Error::NONE) {
          return;
        }
        response.member_id = id;
        response.member_epoch = answer.member_epoch.value;
        response.heartbeat_interval_ms =
            static_cast<std::int32_t>(service.option.group_consumer_heartbeat_interval / std::chrono::milliseconds(1));
        if (answer.assignment) {
          response.assignment = {service.directory.by_topic(*answer.assignment)};
        }
      });
}

}  // namespace weir::kafka
