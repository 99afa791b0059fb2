// Kafka's error codes.
#pragma once

#include <weir/kafka/detail/types.hpp>

namespace weir::kafka {

std::int16_t code_of(Error error);

/// For a request from before KIP-890.
inline Error without_abortable(Error error) {
  return error == Error::TRANSACTION_ABORTABLE ? Error::INVALID_TXN_STATE : error;
}

/// Those that only the wire gives.
namespace codes {

constexpr std::int16_t leader_not_available = 5;
constexpr std::int16_t message_too_large = 10;
constexpr std::int16_t offset_metadata_too_large = 12;
constexpr std::int16_t invalid_required_acks = 21;
constexpr std::int16_t unsupported_sasl_mechanism = 33;
constexpr std::int16_t illegal_sasl_state = 34;
constexpr std::int16_t unsupported_version = 35;
constexpr std::int16_t invalid_config = 40;
constexpr std::int16_t transactional_id_authorization_failed = 53;
constexpr std::int16_t operation_not_attempted = 55;
constexpr std::int16_t sasl_authentication_failed = 58;
constexpr std::int16_t unknown_producer_id = 59;
constexpr std::int16_t invalid_record = 87;
constexpr std::int16_t unknown_topic_id = 100;
constexpr std::int16_t unsupported_assignor = 112;
constexpr std::int16_t mismatched_endpoint_type = 114;
constexpr std::int16_t invalid_regular_expression = 128;

}  // namespace codes

}  // namespace weir::kafka
