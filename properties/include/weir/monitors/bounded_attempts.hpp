#pragma once

#include <boost/container/flat_map.hpp>
#include <weir/detail/by_stream.hpp>
#include <weir/facts.hpp>
#include <weir/monitor.hpp>

namespace weir::monitors {

struct BoundedAttempts {
  static constexpr std::string_view name = "bounded-attempts";
  static constexpr std::string_view holds_when =
      "A message fails no more often than its dead-letter policy allows; one that carries its own count is judged by "
      "that";
  using Inputs = weir::Inputs<facts::AttemptFailed>;

  explicit BoundedAttempts(std::uint32_t most_redeliveries) : limit(most_redeliveries) {}

  std::uint32_t limit;
  detail::ByStream<boost::container::flat_map<std::uint32_t, std::uint32_t>> failures;  ///< By stream, then record.

  void on(Judge& judge, const facts::AttemptFailed& fact);
};
BOOST_DESCRIBE_STRUCT(BoundedAttempts, (), (limit, failures))

}  // namespace weir::monitors
