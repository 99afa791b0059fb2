#pragma once

#include <weir/search/options.hpp>
#include <weir/search/shard.hpp>

namespace weir::tools {

struct SweepRequest : SearchRequest {
  std::vector<Sourced> varied;  ///< Each is KEY=A,B.
  std::optional<std::vector<Sourced>> survive;
  std::vector<Sourced> baseline;
  std::vector<Sourced> metrics;
  std::optional<Shard> shard;
};

}  // namespace weir::tools
