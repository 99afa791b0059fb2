#include <weir/monitors/atomic_transactions.hpp>

#include "sentence.hpp"

namespace weir::monitors {

void AtomicTransactions::on(Judge& /*judge*/, const facts::Enlisted& enlisted) {
  transactions[enlisted.transaction].records.push_back(enlisted.records);
  std::vector<facts::TransactionId>& members = membership[enlisted.records.stream];
  members.resize(std::max<std::size_t>(members.size(), enlisted.records.end()));
  std::fill_n(members.begin() + enlisted.records.first, enlisted.records.count, enlisted.transaction);
}

void AtomicTransactions::on(Judge& judge, const facts::Decided& decided) {
  Transaction& transaction = transactions[decided.transaction];
  transaction.outcome = decided.outcome;
  if (transaction.seen && decided.outcome == facts::Outcome::aborted) {
    accuse(judge, "Transaction {} was aborted after a read-committed reader had seen part of it.", decided.transaction);
  }
  for (const Records& records : transaction.records) {
    if (const auto taken = early.first_present(records); taken && decided.outcome == facts::Outcome::aborted) {
      accuse(judge, "The {} took effect, and then its transaction {} was aborted.", RecordName{records.stream, *taken},
             decided.transaction);
    }
  }
}

// Whatever the consumer asked to see, its application cannot tell such a record from a committed one.
void AtomicTransactions::on(Judge& judge, const facts::Processed& fact) {
  const std::vector<facts::TransactionId>* const members = membership.find(fact.record.stream);
  if (members == nullptr || fact.record.first >= members->size() || !(*members)[fact.record.first].owner) {
    return;
  }
  const facts::TransactionId id = (*members)[fact.record.first];
  if (const facts::Outcome outcome = transactions[id].outcome; outcome == facts::Outcome::aborted) {
    accuse(judge, "The {} took effect, although its transaction {} was aborted.", fact.record, id);
  } else if (outcome != facts::Outcome::committed) {
    early.insert(fact.record);
  }
}

void AtomicTransactions::on(Judge& judge, const facts::Read& read) {
  if (read.committed_only) {
    see(judge, read.records);
  }
}

void AtomicTransactions::on(Judge& judge, const facts::Found& fact) {
  found.insert(fact.records);
  see(judge, fact.records);
}

void AtomicTransactions::see(Judge& judge, const Records& records) {
  const std::vector<facts::TransactionId>* const members = membership.find(records.stream);
  for (std::uint32_t number = records.first; members != nullptr && number < records.end(); ++number) {
    if (number >= members->size() || !(*members)[number].owner) {
      continue;
    }
    const facts::TransactionId id = (*members)[number];
    Transaction& transaction = transactions[id];
    transaction.seen = true;
    if (transaction.outcome == facts::Outcome::open || transaction.outcome == facts::Outcome::aborted) {
      accuse(judge, "A read-committed reader got {}, but its transaction {} {}.", RecordName{records.stream, number},
             id, transaction.outcome == facts::Outcome::open ? "had not asked to commit" : "was aborted");
    }
  }
}

void AtomicTransactions::on(Judge& judge, const RunFinished& /*finished*/) const {
  for (const auto& [id, transaction] : transactions) {
    judge.exercised();
    const bool committed = transaction.outcome == facts::Outcome::committed;
    for (const Records& records : transaction.records) {
      if (const auto missing = found.first_missing(records); missing && (committed || transaction.seen)) {
        accuse(judge, "The final read-back lacks {}, although its transaction {} {}.",
               RecordName{records.stream, *missing}, id, committed ? "was committed" : "is visible in part");
      }
    }
  }
  for (const Records& records : early.runs()) {
    if (const auto missing = found.first_missing(records)) {
      accuse(judge, "The {} took effect, but its transaction never committed.", RecordName{records.stream, *missing});
    }
  }
}

}  // namespace weir::monitors
