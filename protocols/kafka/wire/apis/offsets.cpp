// A group's committed offsets.
#include "apis.hpp"

namespace weir::kafka {
namespace {

using PartitionErrors = std::vector<api::PartitionError*>;

/// Refuses what it cannot pass on, and gives the results that wait for the coordinator.
template <class Request>
PartitionErrors gather_offsets(const Exchange& exchange, const Request& request, typename Request::Response& response,
                               PartitionOffsets& offsets) {
  constexpr std::size_t offset_metadata_max_bytes = 4096;
  PartitionErrors waiting;
  for_each_partition(exchange.service->directory, request.topics, response.topics,
                     [&](Partition partition, const typename Request::Partition& item, api::PartitionError& result) {
                       const std::string metadata = item.committed_metadata.value_or("");
                       if (partition == unknown_partition) {
                         result.error = exchange.code_for(Request::api, Error::UNKNOWN_TOPIC_OR_PARTITION);
                       } else if (metadata.size() > offset_metadata_max_bytes) {
                         result.error = codes::offset_metadata_too_large;
                       } else {
                         set_offset(offsets, {partition,
                                              {item.committed_offset},
                                              {item.committed_leader_epoch},
                                              exchange.service->names.add(metadata)});
                         waiting.push_back(&result);
                       }
                     });
  return waiting;
}

/// A client of the classic protocol knows neither of the two errors that KIP-848 gave to commits.
Error without_kip_848(Error error) {
  return error == Error::GROUP_ID_NOT_FOUND || error == Error::STALE_MEMBER_EPOCH ? Error::ILLEGAL_GENERATION : error;
}

void ask_to_commit(Exchange& exchange, ClientRequest commit, const PartitionErrors& waiting,
                   const std::function<Error(Error)>& for_its_version) {
  if (waiting.empty()) {
    return;
  }
  exchange.ask<OffsetCommitResponse>(std::move(commit), [waiting, for_its_version](const OffsetCommitResponse& answer) {
    for (api::PartitionError* const result : waiting) {
      result->error = code_of(for_its_version(answer.error));
    }
  });
}

api::OffsetFetchResponse::Partition entry_of(const Service& service, const PartitionOffset& committed) {
  return {service.directory.index_of(committed.partition), 0, committed.offset.value, committed.leader_epoch.value,
          service.names[committed.metadata]};
}

void fetch_all(Exchange& exchange, OffsetFetch question, api::OffsetFetchResponse::Group& result) {
  const Service& service = *exchange.service;
  exchange.ask<OffsetFetchResponse>(std::move(question), [&](const OffsetFetchResponse& answer) {
    result.error = code_of(answer.error);
    for (const PartitionOffset& committed : answer.offsets) {
      service.directory.add_to(result.topics, committed.partition, entry_of(service, committed));
    }
    for (const Partition partition : answer.unstable) {
      service.directory.add_to(result.topics, partition,
                               {service.directory.index_of(partition), code_of(Error::UNSTABLE_OFFSET_COMMIT), -1});
    }
  });
}

void fetch_some(Exchange& exchange, OffsetFetch question, const std::vector<api::ByTopic<std::int32_t>>& topics,
                api::OffsetFetchResponse::Group& result) {
  const Service& service = *exchange.service;
  std::multimap<Partition, api::OffsetFetchResponse::Partition*> entries;
  Partitions& wanted = question.partitions.emplace();
  for_each_partition(service.directory, topics, result.topics,
                     [&](Partition partition, std::int32_t /*index*/, auto& entry) {
                       entry.committed_offset = -1;
                       if (partition != unknown_partition) {
                         wanted.push_back(partition);
                         entries.emplace(partition, &entry);
                       } else if (exchange.version() >= api::OffsetFetchRequest::api.first_by_id) {
                         entry.error = codes::unknown_topic_id;
                       }
                     });
  exchange.ask<OffsetFetchResponse>(std::move(question), [&, entries](const OffsetFetchResponse& answer) {
    result.error = code_of(answer.error);
    if (answer.error != Error::NONE && exchange.version() > 1) {
      result.topics.clear();
      return;
    }
    std::map<Partition, PartitionOffset> committed;
    for (const PartitionOffset& one : answer.offsets) {
      committed[one.partition] = one;
    }
    for (const auto& [partition, entry] : entries) {
      if (const auto found = committed.find(partition); found != committed.end()) {
        *entry = entry_of(service, found->second);
      } else {
        entry->error = code_of(Error::UNSTABLE_OFFSET_COMMIT);
      }
    }
  });
}

}  // namespace

void handle(Exchange& exchange, const api::OffsetCommitRequest& request, api::OffsetCommitResponse& response) {
  constexpr std::int16_t first_of_kip_848 = 9;
  OffsetCommit commit{exchange.sender(request.group_id, request.member_id, request.generation_id_or_member_epoch,
                                      request.group_instance_id)};
  const PartitionErrors waiting = gather_offsets(exchange, request, response, commit.offsets);
  ask_to_commit(exchange, std::move(commit), waiting, [&exchange](Error error) {
    return exchange.version() < first_of_kip_848 ? without_kip_848(error) : error;
  });
}

void handle(Exchange& exchange, const api::TxnOffsetCommitRequest& request, api::TxnOffsetCommitResponse& response) {
  constexpr std::int16_t first_with_abortable = 4;
  constexpr std::int16_t first_of_transaction_version_2 = 5;
  TxnOffsetCommit commit{
      .transactor = exchange.transactor(request.transactional_id, request.producer_id, request.producer_epoch),
      .sender = exchange.sender(request.group_id, request.member_id, request.generation_id_or_member_epoch,
                                request.group_instance_id),
      .is_of_version_2 = exchange.version() >= first_of_transaction_version_2};
  const PartitionErrors waiting = gather_offsets(exchange, request, response, commit.offsets);
  ask_to_commit(exchange, std::move(commit), waiting, [&exchange](Error error) {
    return without_kip_848(exchange.version() < first_with_abortable ? without_abortable(error) : error);
  });
}

void handle(Exchange& exchange, const api::OffsetFetchRequest& request, api::OffsetFetchResponse& response) {
  response.groups.reserve(request.groups.size());
  for (const auto& [group, member, epoch, topics] : request.groups) {
    auto& result = response.groups.emplace_back(api::OffsetFetchResponse::Group{group});
    OffsetFetch question{.sender = exchange.sender(group, member.value_or(""), epoch, {}),
                         .require_stable = request.require_stable};
    topics ? fetch_some(exchange, std::move(question), *topics, result)
           : fetch_all(exchange, std::move(question), result);
  }
}

void handle(Exchange& exchange, const api::OffsetDeleteRequest& request, api::OffsetDeleteResponse& response) {
  OffsetDelete question{exchange.announce(request.group_id)};
  for_each_partition(exchange.service->directory, request.topics, response.topics,
                     [&](Partition partition, std::int32_t /*index*/, api::PartitionError& result) {
                       if (partition == unknown_partition) {
                         result.error = code_of(Error::UNKNOWN_TOPIC_OR_PARTITION);
                       } else {
                         question.partitions.push_back(partition);
                       }
                     });
  exchange.ask<OffsetCommitResponse>(std::move(question), [&](const OffsetCommitResponse& answer) {
    response.error = code_of(answer.error);
    response.topics.resize(answer.error == Error::NONE ? response.topics.size() : 0);
  });
}

}  // namespace weir::kafka
