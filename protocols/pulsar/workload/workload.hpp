#pragma once

#include "../messages/cluster.hpp"

namespace weir::pulsar {

// clang-format off
BOOST_DEFINE_FIXED_ENUM_CLASS(SendStyle, std::uint8_t, async, sync)
// clang-format on

struct Workload {
  std::uint32_t producers = 0;
  std::uint32_t records = 0;
  Duration produce_interval{};
  SendStyle send = SendStyle::async;
  std::uint32_t consumers = 0;
  Duration join_interval{};
  std::optional<Duration> leave_after;
  Duration processing_time{};
  std::optional<std::uint32_t> poison_every;
  bool may_expire = false;  ///< It follows from the policies, and tells the read-back what to wait for.

  [[nodiscard]] bool is_poison(const Records& record) const {
    return poison_every && record.first % *poison_every == 0;
  }
};

inline const Workload& workload(const Context& ctx) { return ctx.settings<Workload>(); }

}  // namespace weir::pulsar
