#pragma once

#include <weir/detail/wire.hpp>

namespace weir::zerobus {

/// The service as a client's socket meets it: gRPC for the streams, and plain HTTP for tokens.
std::unique_ptr<detail::Wire> make_front_end(detail::WireHost& host);

}  // namespace weir::zerobus
