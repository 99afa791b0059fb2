// How an operator lists, describes and deletes groups.
#include <boost/algorithm/string/predicate.hpp>

#include "apis.hpp"

namespace weir::kafka {
namespace {

constexpr std::string_view client_host = "/127.0.0.1";

std::string state_of(const ClassicGroup& group) { return boost::describe::enum_to_string(group.state, ""); }

std::string state_of(const ConsumerGroup& group) {
  if (group.members.empty() || group.topic_changes == 0) {
    return group.members.empty() ? "Empty" : "Assigning";
  }
  const auto is_reconciled = [&](const ConsumerGroup::Member& member) {
    return member.epoch == group.epoch && member.assigned == member.target;
  };
  return std::ranges::all_of(group.members, is_reconciled) ? "Stable" : "Reconciling";
}

bool passes(const std::vector<std::string>& filter, const std::string& word) {
  return filter.empty() ||
         std::ranges::any_of(filter, [&](const std::string& one) { return boost::iequals(one, word); });
}

api::ConsumerGroupDescribeResponse::Assignment described(const Directory& directory, const Partitions& partitions) {
  api::ConsumerGroupDescribeResponse::Assignment assignment;
  for (auto& [name, id, indices] : directory.by_topic(partitions)) {
    assignment.topic_partitions.push_back({std::move(name), id, std::move(indices)});
  }
  return assignment;
}

// Only a stable group shows what its members have exchanged.
void describe(const Service& service, const ClassicGroup& group, api::DescribeGroupsResponse::Group& result) {
  const NameTable& names = service.names;
  const bool is_stable = group.state == GroupState::Stable;
  result.protocol_type = names[group.protocol_type];
  result.protocol_data = is_stable ? names[group.protocol] : "";
  for (const ClassicGroup::Member& member : group.members) {
    result.members.push_back({service.text_of(member.id),
                              names.or_null(member.instance),
                              names[member.client_id],
                              std::string(client_host),
                              {is_stable ? names[std::get<Name>(*member.metadata_for(group.protocol))] : ""},
                              {is_stable ? names[std::get<Name>(member.assignment)] : ""}});
  }
}

void describe(const Service& service, const ConsumerGroup& group, api::ConsumerGroupDescribeResponse::Group& result) {
  result.group_epoch = group.epoch.value;
  result.assignment_epoch = group.epoch.value;
  result.assignor_name = group.wants_range ? "range" : "uniform";
  for (const ConsumerGroup::Member& member : group.members) {
    const Service::Interest& interest = service.interests.at({group.id, member.id});
    auto& shown = result.members.emplace_back(api::ConsumerGroupDescribeResponse::Member{
        .member_id = service.text_of(member.id),
        .instance_id = service.names.or_null(member.instance),
        .member_epoch = (member.has_left ? leaving_for_now : member.epoch).value,
        .client_id = service.names[member.client_id],
        .client_host = std::string(client_host),
        .subscribed_topic_regex = interest.pattern,
        .assignment = described(service.directory, member.assigned),
        .target_assignment = described(service.directory, member.target),
        .member_type = 1});
    std::ranges::transform(interest.topics, std::back_inserter(shown.subscribed_topic_names),
                           [&](Name topic) { return service.names[topic]; });
  }
}

template <class Membership, class Result>
void describe_each(Exchange& exchange, std::span<const std::string> ids, std::vector<Result>& results,
                   Error if_absent) {
  results.reserve(ids.size());
  for (const std::string& id : ids) {
    Result& result =
        results.emplace_back(Result{.error = code_of(Error::INVALID_GROUP_ID), .group_id = id, .group_state = "Dead"});
    if (id.empty()) {
      continue;
    }
    exchange.ask<DescribeGroupsResponse>(
        DescribeGroups{exchange.announce(id)}, [&, if_absent](const DescribeGroupsResponse& answer) {
          const auto* const group =
              answer.groups.empty() ? nullptr : std::get_if<Membership>(&answer.groups.front().membership);
          result.error = code_of(answer.error == Error::NONE && group == nullptr ? if_absent : answer.error);
          if (answer.error == Error::NONE && group != nullptr) {
            result.group_state = state_of(*group);
            describe(*exchange.service, *group, result);
          }
        });
  }
}

}  // namespace

void handle(Exchange& exchange, const api::ListGroupsRequest& request, api::ListGroupsResponse& response) {
  exchange.ask<DescribeGroupsResponse>(DescribeGroups{}, [&](const DescribeGroupsResponse& answer) {
    const NameTable& names = exchange.service->names;
    response.error = code_of(answer.error);
    for (const Group& group : answer.groups) {
      const auto* const classic = std::get_if<ClassicGroup>(&group.membership);
      api::ListGroupsResponse::Group listed{names[group.id],
                                            classic != nullptr ? names[classic->protocol_type] : "consumer",
                                            std::visit([](const auto& one) { return state_of(one); }, group.membership),
                                            classic != nullptr ? "classic" : "consumer"};
      if (passes(request.states_filter, listed.group_state) && passes(request.types_filter, listed.group_type)) {
        response.groups.push_back(std::move(listed));
      }
    }
  });
}

void handle(Exchange& exchange, const api::DescribeGroupsRequest& request, api::DescribeGroupsResponse& response) {
  constexpr std::int16_t first_with_not_found = 6;
  describe_each<ClassicGroup>(exchange, request.group_ids, response.groups,
                              exchange.version() >= first_with_not_found ? Error::GROUP_ID_NOT_FOUND : Error::NONE);
}

void handle(Exchange& exchange, const api::ConsumerGroupDescribeRequest& request,
            api::ConsumerGroupDescribeResponse& response) {
  describe_each<ConsumerGroup>(exchange, request.group_ids, response.groups, Error::GROUP_ID_NOT_FOUND);
}

void handle(Exchange& exchange, const api::DeleteGroupsRequest& request, api::DeleteGroupsResponse& response) {
  for (const std::string& id : request.group_ids) {
    exchange.ask<GroupResponse>(DeleteGroup{exchange.announce(id)}, [&](const GroupResponse& answer) {
      response.groups.push_back({id, code_of(answer.error)});
    });
  }
}

}  // namespace weir::kafka
