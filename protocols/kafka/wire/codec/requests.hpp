// Every request that the codec knows.
#pragma once

#include <boost/mp11/list.hpp>

#include "admin.hpp"
#include "cluster.hpp"
#include "frames.hpp"
#include "groups.hpp"
#include "logs.hpp"
#include "transactions.hpp"

namespace weir::kafka::api {

using Requests = boost::mp11::mp_list<
    ApiVersionsRequest, MetadataRequest, DescribeClusterRequest, FindCoordinatorRequest, SaslHandshakeRequest,
    SaslAuthenticateRequest, ProduceRequest, FetchRequest, ListOffsetsRequest, OffsetForLeaderEpochRequest,
    DeleteRecordsRequest, JoinGroupRequest, SyncGroupRequest, HeartbeatRequest, LeaveGroupRequest,
    ConsumerGroupHeartbeatRequest, OffsetCommitRequest, OffsetFetchRequest, InitProducerIdRequest,
    AddPartitionsToTxnRequest, AddOffsetsToTxnRequest, EndTxnRequest, TxnOffsetCommitRequest, CreateTopicsRequest,
    DeleteTopicsRequest, CreatePartitionsRequest, DescribeConfigsRequest, IncrementalAlterConfigsRequest,
    ListGroupsRequest, DescribeGroupsRequest, ConsumerGroupDescribeRequest, DeleteGroupsRequest, OffsetDeleteRequest>;

}  // namespace weir::kafka::api
