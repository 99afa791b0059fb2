// What an application says to its producer, and hears back.
#pragma once

#include <weir/kafka/detail/client_config.hpp>

namespace weir::kafka {

struct Send {
  Partition partition;
  std::uint32_t bytes = 0;
  std::optional<ConsumerRecord> input;
  facts::TransactionId transaction;  ///< Filled in by the transaction manager.
};
BOOST_DESCRIBE_STRUCT(Send, (), (partition, bytes, input, transaction))

/// `send` has returned.
struct Accepted {};

/// The callbacks of one batch.
struct Completed {
  std::uint32_t records = 0;
  bool failed = false;
};
BOOST_DESCRIBE_STRUCT(Completed, (), (records, failed))

/// Sends what is lingering.
struct Flush {};

/// From the transaction manager: fails all that is pending, and goes on under this id and epoch.
struct UseEpoch {
  ProducerId id;
  ProducerEpoch epoch;
};
BOOST_DESCRIBE_STRUCT(UseEpoch, (), (id, epoch))

}  // namespace weir::kafka
