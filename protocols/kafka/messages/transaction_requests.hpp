// The requests and responses of a transaction's coordinator.
#pragma once

#include "requests.hpp"

namespace weir::kafka {

/// A transactional producer, as each of its requests names it.
struct Transactor {
  Name transactional_id;
  ProducerId producer;
  ProducerEpoch epoch;
};
BOOST_DESCRIBE_STRUCT(Transactor, (), (transactional_id, producer, epoch))

/// Without a transactional id any broker answers it. A producer that names its id and epoch wants only the next epoch.
struct InitProducerId {
  Transactor sender;
  Duration transaction_timeout{};
};
BOOST_DESCRIBE_STRUCT(InitProducerId, (), (sender, transaction_timeout))

struct AddPartitionsToTxn {
  Transactor sender;
  Partitions partitions;
  bool verify_only = false;
};
BOOST_DESCRIBE_STRUCT(AddPartitionsToTxn, (), (sender, partitions, verify_only))

struct AddOffsetsToTxn {
  Transactor sender;
  Name group;
};
BOOST_DESCRIBE_STRUCT(AddOffsetsToTxn, (), (sender, group))

struct EndTxn {
  Transactor sender;
  bool commit = false;
  bool is_of_version_2 = false;
};
BOOST_DESCRIBE_STRUCT(EndTxn, (), (sender, commit, is_of_version_2))

/// The answer to each of the above, with the id and the epoch to go on with.
struct TxnResponse {
  Error error = Error::NONE;
  ProducerEpoch epoch;
  ProducerId producer;
};
BOOST_DESCRIBE_STRUCT(TxnResponse, (), (error, epoch, producer))

struct WriteTxnMarkers {
  PartitionBatch marker;
};
BOOST_DESCRIBE_STRUCT(WriteTxnMarkers, (), (marker))

struct WriteTxnMarkersResponse {
  Error error = Error::NONE;
};
BOOST_DESCRIBE_STRUCT(WriteTxnMarkersResponse, (), (error))

}  // namespace weir::kafka
