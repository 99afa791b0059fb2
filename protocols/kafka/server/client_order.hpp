#pragma once

#include <algorithm>
#include <weir/kafka/detail/cluster.hpp>

namespace weir::kafka {

/// Where the request in hand goes among those that wait: by client, and one client's by arrival. Real clients all come
/// through one gateway, whose connections are all that tells them apart.
template <class Request>
auto place_among(const Context& ctx, std::vector<Request>& waiting) {
  const ConnectionId own = ctx.connection();
  return std::ranges::partition_point(waiting, [&, is_served = cluster(ctx).is_served](const Request& other) {
    return is_served ? other.connection < own : other.connection.opener <= own.opener;
  });
}

}  // namespace weir::kafka
