#pragma once

#include <weir/monitor.hpp>

#include "../options.hpp"

namespace weir::differential {

/// A poll brought a record of this partition.
struct Arrived {
  Partition partition;
  bool was_paused = false;
};
BOOST_DESCRIBE_STRUCT(Arrived, (), (partition, was_paused))

/// What keeps a server's buffers bounded.
struct BackPressure {
  static constexpr std::string_view name = "back-pressure";
  static constexpr std::string_view holds_when = "A server is handed no record of a partition that it has paused";
  using Inputs = weir::Inputs<Arrived>;

  void on(Judge& judge, const Arrived& arrived) const {
    judge.exercised();
    if (arrived.was_paused) {
      judge.violated("A server was handed a record of partition " + std::to_string(arrived.partition.value) +
                     ", which it had paused.");
    }
  }
};

}  // namespace weir::differential
