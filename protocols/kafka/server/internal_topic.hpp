#pragma once

#include <map>

#include <weir/kafka/detail/types.hpp>

namespace weir::kafka {

struct Put {
  std::uint32_t key = 0;
  Value value;
};
BOOST_DESCRIBE_STRUCT(Put, (), (key, value))

/// The caller gets each stored value as a call.
struct Load {};

/// `__consumer_offsets` or `__transaction_state`: a compacted topic that is assumed to lose nothing.
struct InternalTopic {
  using Inputs = weir::Inputs<Put, Load>;

  std::map<std::uint32_t, Value> values;

  void on(Context& /*ctx*/, const Put& put) { values[put.key] = put.value; }
  void on(Context& ctx, const Load& /*load*/) const {
    for (const auto& [key, value] : values) {
      ctx.call(ctx.sender(), value);
    }
  }
};
BOOST_DESCRIBE_STRUCT(InternalTopic, (), (values))

}  // namespace weir::kafka
