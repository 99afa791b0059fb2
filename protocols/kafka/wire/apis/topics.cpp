// How an operator creates, changes and deletes topics.
#include "apis.hpp"
#include "topic_settings.hpp"

namespace weir::kafka {
namespace {

constexpr std::int8_t topic_resource = 2;
constexpr std::int8_t broker_resource = 4;
// Where a setting comes from.
constexpr std::int8_t of_topic = 1;
constexpr std::int8_t of_broker_file = 4;
constexpr std::int8_t by_default = 5;

template <class Result>
void refuse(Result& result, std::int16_t code, std::string why) {
  result.error = code;
  result.error_message = std::move(why);
}

template <class Result>
void conclude(Result& result, Error error) {
  if (error != Error::NONE) {
    refuse(result, code_of(error), boost::describe::enum_to_string(error, ""));
  }
}

/// A list that Kafka would refuse gives none, which the controller refuses.
Replicas replicas_of(std::span<const std::int32_t> ids) {
  Replicas replicas;
  for (const std::int32_t id : ids) {
    const BrokerId broker{static_cast<std::uint8_t>(id)};
    if (id < 0 || std::cmp_greater_equal(id, BrokerSet::capacity) || replicas.members.contains(broker)) {
      return {};
    }
    replicas = {replicas.members.with(broker), replicas.members.empty() ? broker : replicas.preferred};
  }
  return replicas;
}

/// -1 asks for the brokers' default.
std::optional<std::int32_t> unless_default(std::int32_t count) {
  return count == -1 ? std::nullopt : std::optional(count);
}

std::vector<Replicas> assignment_of(std::span<const api::CreateTopicsRequest::Assignment> assignments) {
  std::vector<Replicas> all(assignments.size());
  for (const auto& [index, brokers] : assignments) {
    if (index >= 0 && index < std::ssize(all)) {
      all[static_cast<std::size_t>(index)] = replicas_of(brokers);
    }
  }
  return all;
}

template <class Config>
std::vector<Config> describe(const TopicSettings& defaults, const TopicSettings& own, std::int8_t source_of_defaults) {
  std::vector<Config> configs;
  for (const auto& [name, usual] : defaults) {
    const auto set = own.find(name);
    configs.push_back({name, set != own.end() ? set->second : usual, source_of_defaults == of_broker_file,
                       set != own.end() ? of_topic : source_of_defaults});
  }
  return configs;
}

void describe_created(Service& service, const CreateTopic& created, const TopicSettings& settings,
                      api::CreateTopicsResponse::Topic& result) {
  const std::span assignment = created.assignment;
  const std::size_t partitions = assignment.empty() ? service.option.num_partitions : assignment.size();
  const std::uint32_t replicas = assignment.empty() ? service.option.replication_factor : assignment[0].members.size();
  result.num_partitions = created.partitions.value_or(static_cast<std::int32_t>(partitions));
  result.replication_factor =
      static_cast<std::int16_t>(created.replication_factor.value_or(static_cast<std::int32_t>(replicas)));
  result.configs = describe<api::CreateTopicsResponse::Config>(topic_defaults(service), settings, by_default);
  if (const Directory::Topic* const topic = service.directory.find(result.name)) {
    result.id = Directory::id_of(topic->partitions.front());
  }
}

void create(Exchange& exchange, const api::CreateTopicsRequest::Topic& wanted, bool validate_only,
            api::CreateTopicsResponse::Topic& result) {
  Service& service = *exchange.service;
  TopicSettings settings;
  for (const auto& [name, value] : wanted.configs) {
    settings[name] = value.value_or("");
  }
  if (!is_valid_topic_name(wanted.name)) {
    refuse(result, code_of(Error::INVALID_TOPIC_EXCEPTION),
           "A topic's name has up to 249 letters, digits, '.', '_' and '-'");
    return;
  }
  if (std::string why = check_topic_settings(service, settings); !why.empty()) {
    refuse(result, codes::invalid_config, std::move(why));
    return;
  }
  const CreateTopic question{exchange.announce(wanted.name),
                             unless_default(wanted.num_partitions),
                             unless_default(wanted.replication_factor),
                             assignment_of(wanted.assignments),
                             config_of(settings),
                             validate_only};
  // The topic may be created although the answer never comes.
  if (!validate_only && service.directory.find(wanted.name) == nullptr) {
    service.directory.settings_of(question.topic) = settings;
  }
  exchange.ask<AdminResponse>(question, [&service, &result, question, settings](const AdminResponse& answer) {
    conclude(result, answer.error);
    if (answer.error == Error::NONE) {
      describe_created(service, question, settings, result);
    } else if (service.directory.find(result.name) == nullptr) {
      service.directory.settings_of(question.topic).clear();
    }
  });
}

void alter(Exchange& exchange, const api::IncrementalAlterConfigsRequest::Resource& resource, bool validate_only,
           api::IncrementalAlterConfigsResponse::Resource& result) {
  Service& service = *exchange.service;
  const Directory::Topic* const topic = service.directory.find(resource.resource_name);
  if (resource.resource_type != topic_resource) {
    refuse(result, code_of(Error::POLICY_VIOLATION), "Weir alters only topics; give the brokers' settings with --set");
    return;
  }
  if (topic == nullptr) {
    conclude(result, Error::UNKNOWN_TOPIC_OR_PARTITION);
    return;
  }
  TopicSettings settings = service.directory.settings_of(topic->name);
  std::string why;
  for (const auto& [name, operation, value] : resource.configs) {
    settings.erase(name);
    if (operation == 0) {
      settings[name] = value.value_or("");
    } else if (operation != 1) {
      why = "Weir sets and deletes a config, but neither appends to one nor subtracts from one";
    }
  }
  if (why = why.empty() ? check_topic_settings(service, settings) : why; !why.empty()) {
    refuse(result, codes::invalid_config, std::move(why));
  } else if (!validate_only) {
    exchange.ask<AdminResponse>(AlterTopicConfig{topic->name, config_of(settings)},
                                [&, settings, name = topic->name](const AdminResponse& answer) {
                                  conclude(result, answer.error);
                                  if (answer.error == Error::NONE) {
                                    service.directory.settings_of(name) = settings;
                                  }
                                });
  }
}

}  // namespace

void handle(Exchange& exchange, const api::CreateTopicsRequest& request, api::CreateTopicsResponse& response) {
  response.topics.reserve(request.topics.size());
  for (const api::CreateTopicsRequest::Topic& topic : request.topics) {
    create(exchange, topic, request.validate_only,
           response.topics.emplace_back(api::CreateTopicsResponse::Topic{topic.name}));
  }
}

void handle(Exchange& exchange, const api::DeleteTopicsRequest& request, api::DeleteTopicsResponse& response) {
  response.topics.reserve(request.topics.size());
  for (const auto& [name, id] : request.topics) {
    auto& result = response.topics.emplace_back(api::DeleteTopicsResponse::Topic{name, id});
    const Directory::Topic* const topic = exchange.service->directory.find(name.value_or(""), id);
    if (topic == nullptr) {
      result.error = id == api::Uuid{} ? code_of(Error::UNKNOWN_TOPIC_OR_PARTITION) : codes::unknown_topic_id;
      continue;
    }
    result = {exchange.service->names[topic->name], Directory::id_of(topic->partitions.front())};
    exchange.ask<AdminResponse>(DeleteTopic{topic->name},
                                [&](const AdminResponse& answer) { conclude(result, answer.error); });
  }
}

void handle(Exchange& exchange, const api::CreatePartitionsRequest& request, api::CreatePartitionsResponse& response) {
  response.topics.reserve(request.topics.size());
  for (const auto& [name, count, assignments] : request.topics) {
    auto& result = response.topics.emplace_back(api::CreatePartitionsResponse::Topic{name});
    CreatePartitions question{exchange.service->names.find(name), count, {}, request.validate_only};
    if (assignments) {
      std::ranges::transform(*assignments, std::back_inserter(question.assignment),
                             [](const auto& one) { return replicas_of(one.broker_ids); });
    }
    exchange.ask<AdminResponse>(std::move(question),
                                [&](const AdminResponse& answer) { conclude(result, answer.error); });
  }
}

void handle(Exchange& exchange, const api::DescribeConfigsRequest& request, api::DescribeConfigsResponse& response) {
  using Config = api::DescribeConfigsResponse::Config;
  Service& service = *exchange.service;
  for (const api::DescribeConfigsRequest::Resource& resource : request.resources) {
    auto& result = response.resources.emplace_back(api::DescribeConfigsResponse::Resource{
        .resource_type = resource.resource_type, .resource_name = resource.resource_name});
    const Directory::Topic* const topic = service.directory.find(resource.resource_name);
    if (resource.resource_type == broker_resource) {
      result.configs = describe<Config>(resource.resource_name.empty() ? TopicSettings{} : broker_settings(service), {},
                                        of_broker_file);
    } else if (resource.resource_type == topic_resource && topic != nullptr) {
      result.configs =
          describe<Config>(topic_defaults(service), service.directory.settings_of(topic->name), by_default);
    } else {
      conclude(result,
               resource.resource_type == topic_resource ? Error::UNKNOWN_TOPIC_OR_PARTITION : Error::INVALID_REQUEST);
    }
    const auto& keys = resource.configuration_keys;
    std::erase_if(result.configs,
                  [&](const Config& one) { return keys && !keys->empty() && !contains(*keys, one.name); });
  }
}

void handle(Exchange& exchange, const api::IncrementalAlterConfigsRequest& request,
            api::IncrementalAlterConfigsResponse& response) {
  response.resources.reserve(request.resources.size());
  for (const api::IncrementalAlterConfigsRequest::Resource& resource : request.resources) {
    alter(exchange, resource, request.validate_only,
          response.resources.emplace_back(api::IncrementalAlterConfigsResponse::Resource{
              .resource_type = resource.resource_type, .resource_name = resource.resource_name}));
  }
}

}  // namespace weir::kafka
