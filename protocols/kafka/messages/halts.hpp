// Where the real system would wait for ever, the model goes on as if an operator had stepped in, so that the other
// properties can still be judged. This monitor keeps that from passing as progress.
#pragma once

#include <weir/monitor.hpp>

namespace weir::kafka {

/// It has raised a fatal error, and refuses every record from now on.
struct ProducerHalted {
  ActorId producer;
};
BOOST_DESCRIBE_STRUCT(ProducerHalted, (), (producer))

/// The group is stable although some partition has no owner, and no member is going to rejoin.
struct PartitionStranded {};

struct Halts {
  static constexpr std::string_view name = progress_property;
  using Inputs = weir::Inputs<ProducerHalted, PartitionStranded>;

  static void on(Judge& judge, const ProducerHalted& fact) {
    judge.violated(fact.producer.text(judge.names()) +
                   " stopped for good with a fatal error, since its oldest batch was out of order.");
  }
  static void on(Judge& judge, const PartitionStranded& /*fact*/) {
    judge.violated("A partition has no owner, and nothing but an operator would make the group rebalance.");
  }
};

}  // namespace weir::kafka
