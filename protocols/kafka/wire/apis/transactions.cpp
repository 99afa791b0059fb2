// A producer's id, and its transactions.
#include "apis.hpp"

namespace weir::kafka {
namespace {

/// PRODUCER_FENCED came with this version of the request.
std::int16_t code_since(std::int16_t first, const Exchange& exchange, Error error) {
  return code_of(error == Error::PRODUCER_FENCED && exchange.version() < first ? Error::INVALID_PRODUCER_EPOCH : error);
}

template <class Response>
void give_id(Exchange& exchange, const TxnResponse& answer, Response& response) {
  if (answer.epoch.value >= std::numeric_limits<std::int16_t>::max()) {
    exchange.service->host->give_up("a producer used up its 32,767 epochs, and Weir gives it no new id as Kafka would");
    exchange.ending = Exchange::Ending::hang_up;
  }
  response.producer_id = answer.error == Error::NONE ? Service::number_of(answer.producer) : -1;
  response.producer_epoch = static_cast<std::int16_t>(answer.error == Error::NONE ? answer.epoch.value : -1);
}

}  // namespace

void handle(Exchange& exchange, const api::InitProducerIdRequest& request, api::InitProducerIdResponse& response) {
  if (request.transactional_id == "" || (request.producer_id == -1) != (request.producer_epoch == -1)) {
    response = {code_of(Error::INVALID_REQUEST), -1, -1};
    return;
  }
  const InitProducerId question{
      exchange.transactor(request.transactional_id.value_or(""), request.producer_id, request.producer_epoch),
      milliseconds_of(request.transaction_timeout_ms)};
  exchange.ask<TxnResponse>(question, [&](const TxnResponse& answer) {
    response.error = code_since(4, exchange, answer.error);
    give_id(exchange, answer, response);
  });
}

void handle(Exchange& exchange, const api::AddPartitionsToTxnRequest& request,
            api::AddPartitionsToTxnResponse& response) {
  AddPartitionsToTxn question{
      exchange.transactor(request.transactional_id, request.producer_id, request.producer_epoch)};
  std::vector<api::PartitionError*> results;
  for_each_partition(exchange.service->directory, request.topics, response.topics,
                     [&](Partition partition, std::int32_t /*index*/, api::PartitionError& result) {
                       question.partitions.push_back(partition);
                       result.error = partition == unknown_partition ? code_of(Error::UNKNOWN_TOPIC_OR_PARTITION)
                                                                     : codes::operation_not_attempted;
                       results.push_back(&result);
                     });
  if (contains(question.partitions, unknown_partition)) {
    return;
  }
  exchange.ask<TxnResponse>(std::move(question), [&exchange, results](const TxnResponse& answer) {
    for (api::PartitionError* const result : results) {
      result->error = code_since(2, exchange, answer.error);
    }
  });
}

void handle(Exchange& exchange, const api::AddOffsetsToTxnRequest& request, api::AddOffsetsToTxnResponse& response) {
  exchange.ask<TxnResponse>(
      AddOffsetsToTxn{exchange.transactor(request.transactional_id, request.producer_id, request.producer_epoch),
                      exchange.announce(request.group_id)},
      [&](const TxnResponse& answer) { response.error = code_since(2, exchange, answer.error); });
}

void handle(Exchange& exchange, const api::EndTxnRequest& request, api::EndTxnResponse& response) {
  constexpr std::int16_t first_of_transaction_version_2 = 5;
  const EndTxn question{exchange.transactor(request.transactional_id, request.producer_id, request.producer_epoch),
                        request.committed, exchange.version() >= first_of_transaction_version_2};
  exchange.ask<TxnResponse>(question, [&](const TxnResponse& answer) {
    response.error = code_since(2, exchange, answer.error);
    give_id(exchange, answer, response);
  });
}

}  // namespace weir::kafka
