// A handler for each request. The request and the response last until the exchange is over.
#pragma once

#include "../codec/requests.hpp"
#include "../exchange.hpp"

namespace weir::kafka {

// cluster.cpp
void handle(Exchange& exchange, const api::ApiVersionsRequest& request, api::ApiVersionsResponse& response);
void handle(Exchange& exchange, const api::MetadataRequest& request, api::MetadataResponse& response);
void handle(Exchange& exchange, const api::DescribeClusterRequest& request, api::DescribeClusterResponse& response);
void handle(Exchange& exchange, const api::FindCoordinatorRequest& request, api::FindCoordinatorResponse& response);
void handle(Exchange& exchange, const api::SaslHandshakeRequest& request, api::SaslHandshakeResponse& response);
void handle(Exchange& exchange, const api::SaslAuthenticateRequest& request, api::SaslAuthenticateResponse& response);

// produce.cpp
void handle(Exchange& exchange, api::ProduceRequest& request, api::ProduceResponse& response);

// logs.cpp
void handle(Exchange& exchange, const api::FetchRequest& request, api::FetchResponse& response);
void handle(Exchange& exchange, const api::ListOffsetsRequest& request, api::ListOffsetsResponse& response);
void handle(Exchange& exchange, const api::OffsetForLeaderEpochRequest& request,
            api::OffsetForLeaderEpochResponse& response);
void handle(Exchange& exchange, const api::DeleteRecordsRequest& request, api::DeleteRecordsResponse& response);

// groups.cpp
void handle(Exchange& exchange, const api::JoinGroupRequest& request, api::JoinGroupResponse& response);
void handle(Exchange& exchange, const api::SyncGroupRequest& request, api::SyncGroupResponse& response);
void handle(Exchange& exchange, const api::HeartbeatRequest& request, api::HeartbeatResponse& response);
void handle(Exchange& exchange, const api::LeaveGroupRequest& request, api::LeaveGroupResponse& response);
void handle(Exchange& exchange, const api::ConsumerGroupHeartbeatRequest& request,
            api::ConsumerGroupHeartbeatResponse& response);

// offsets.cpp
void handle(Exchange& exchange, const api::OffsetCommitRequest& request, api::OffsetCommitResponse& response);
void handle(Exchange& exchange, const api::TxnOffsetCommitRequest& request, api::TxnOffsetCommitResponse& response);
void handle(Exchange& exchange, const api::OffsetFetchRequest& request, api::OffsetFetchResponse& response);
void handle(Exchange& exchange, const api::OffsetDeleteRequest& request, api::OffsetDeleteResponse& response);

// transactions.cpp
void handle(Exchange& exchange, const api::InitProducerIdRequest& request, api::InitProducerIdResponse& response);
void handle(Exchange& exchange, const api::AddPartitionsToTxnRequest& request,
            api::AddPartitionsToTxnResponse& response);
void handle(Exchange& exchange, const api::AddOffsetsToTxnRequest& request, api::AddOffsetsToTxnResponse& response);
void handle(Exchange& exchange, const api::EndTxnRequest& request, api::EndTxnResponse& response);

// topics.cpp
void handle(Exchange& exchange, const api::CreateTopicsRequest& request, api::CreateTopicsResponse& response);
void handle(Exchange& exchange, const api::DeleteTopicsRequest& request, api::DeleteTopicsResponse& response);
void handle(Exchange& exchange, const api::CreatePartitionsRequest& request, api::CreatePartitionsResponse& response);
void handle(Exchange& exchange, const api::DescribeConfigsRequest& request, api::DescribeConfigsResponse& response);
void handle(Exchange& exchange, const api::IncrementalAlterConfigsRequest& request,
            api::IncrementalAlterConfigsResponse& response);

// group_admin.cpp
void handle(Exchange& exchange, const api::ListGroupsRequest& request, api::ListGroupsResponse& response);
void handle(Exchange& exchange, const api::DescribeGroupsRequest& request, api::DescribeGroupsResponse& response);
void handle(Exchange& exchange, const api::ConsumerGroupDescribeRequest& request,
            api::ConsumerGroupDescribeResponse& response);
void handle(Exchange& exchange, const api::DeleteGroupsRequest& request, api::DeleteGroupsResponse& response);

/// Takes the password of SASL/PLAIN, whatever it is, for a secret. False if the token is not well formed.
bool accept_plain_token(detail::WireHost& host, std::string_view token);

}  // namespace weir::kafka
