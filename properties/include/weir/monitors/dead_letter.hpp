#pragma once

#include <weir/detail/record_set.hpp>
#include <weir/facts.hpp>
#include <weir/monitor.hpp>

namespace weir::monitors {

struct DeadLetter {
  static constexpr std::string_view name = "dead-letter";
  static constexpr std::string_view holds_when =
      "A message reaches the dead-letter topic only once the redelivery count that it was delivered with is spent, and "
      "always then";
  using Inputs = weir::Inputs<facts::Withheld, facts::Rejected, facts::DeadLettered, facts::Processed, RunFinished>;

  explicit DeadLetter(std::uint32_t most_redeliveries) : limit(most_redeliveries) {}

  std::uint32_t limit;
  detail::RecordSet spent;
  /// A crash can reset the count, so a spent message may yet take effect instead.
  detail::RecordSet settled;

  void on(Judge& judge, const facts::Withheld& fact);
  void on(Judge& judge, const facts::Rejected& fact);
  void on(Judge& judge, const facts::DeadLettered& fact);
  void on(Judge& /*judge*/, const facts::Processed& fact) { settled.insert(fact.record); }
  void on(Judge& judge, const RunFinished& finished) const;
};
BOOST_DESCRIBE_STRUCT(DeadLetter, (), (limit, spent, settled))

}  // namespace weir::monitors
