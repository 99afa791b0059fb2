#include <weir/monitors/no_loss.hpp>

#include "sentence.hpp"

namespace weir::monitors {

void NoLoss::owe(const Records& records) {
  if (records.count > 0) {
    acked.insert(records);
  }
}

void NoLoss::on(Judge& /*judge*/, const facts::Decided& fact) {
  if (fact.outcome != facts::Outcome::committed && fact.outcome != facts::Outcome::aborted) {
    return;
  }
  std::erase_if(uncommitted, [&](const facts::Enlisted& one) {
    if (one.transaction == fact.transaction && fact.outcome == facts::Outcome::aborted) {
      aborted.insert(one.records);
    }
    return one.transaction == fact.transaction;
  });
}

void NoLoss::on(Judge& /*judge*/, const facts::Found& fact) {
  found.insert(fact.records);
  if (fact.originals) {
    found_originals.insert(*fact.originals);
  }
}

void NoLoss::on(Judge& judge, const RunFinished& /*finished*/) {
  for (const facts::Enlisted& excused : uncommitted) {
    aborted.insert(excused.records);
  }
  for (const Records& excused : aborted.runs()) {
    found.insert(excused);
  }
  const auto require = [&](const detail::RecordSet& promised, const detail::RecordSet& present, std::string_view how) {
    for (const Records& owed : promised.runs()) {
      if (&promised == &confirmed || aborted.first_missing(owed)) {
        judge.exercised();
      }
      if (const auto lost = present.first_missing(owed)) {
        accuse(judge, "The final read-back lacks {}, although it was {}.", RecordName{owed.stream, *lost}, how);
      }
    }
  };
  require(acked, found, "acknowledged or reported safe");
  require(confirmed, found_originals, "confirmed to its source");
}

}  // namespace weir::monitors
