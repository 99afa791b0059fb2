#pragma once

#include <weir/detail/record_set.hpp>
#include <weir/facts.hpp>
#include <weir/monitor.hpp>

namespace weir::monitors {

struct NoLoss {
  static constexpr std::string_view name = "no-loss";
  static constexpr std::string_view holds_when =
      "Every record that was acknowledged, or confirmed to an upstream source, is there at the final read-back";
  using Inputs = weir::Inputs<facts::Acked, facts::AckedRange, facts::Assured, facts::Confirmed, facts::Enlisted,
                              facts::Decided, facts::Deleted, facts::Discarded, facts::Found, RunFinished>;

  detail::RecordSet acked;
  detail::RecordSet confirmed;
  detail::RecordSet found;  ///< Or deleted by a policy.
  detail::RecordSet found_originals;
  detail::RecordSet aborted;
  std::vector<facts::Enlisted> uncommitted;

  void on(Judge& /*judge*/, const facts::Acked& fact) { owe({fact.stream, 0, fact.count}); }
  void on(Judge& /*judge*/, const facts::AckedRange& fact) { owe(fact.records); }
  void on(Judge& /*judge*/, const facts::Assured& fact) { owe({fact.stream, 0, fact.count}); }
  void on(Judge& /*judge*/, const facts::Confirmed& fact) { confirmed.insert(fact.originals); }
  void on(Judge& /*judge*/, const facts::Enlisted& fact) { uncommitted.push_back(fact); }
  void on(Judge& judge, const facts::Decided& fact);
  void on(Judge& /*judge*/, const facts::Deleted& fact) { found.insert(fact.records); }
  void on(Judge& /*judge*/, const facts::Discarded& fact) { found.insert(fact.records); }
  void on(Judge& judge, const facts::Found& fact);
  void on(Judge& judge, const RunFinished& finished);
  void owe(const Records& records);
};
BOOST_DESCRIBE_STRUCT(NoLoss, (), (acked, confirmed, found, found_originals, aborted, uncommitted))

}  // namespace weir::monitors
