// The monitors of per-batch acks, replicas, groups and transactions.
#include "properties/histories.hpp"

namespace weir::test::monitoring {

constexpr LogId input{0};
constexpr LogId output{1};
constexpr TransactionId first_transaction{client, 0, 7};

Processed processed(std::uint32_t number) { return {record(number), input, Position{number}}; }
Deleted deleted(std::uint32_t number, std::uint32_t position) { return {record(number), input, Position{position}}; }
Read delivered(std::uint32_t position) { return {record(position), input, Position{position}}; }

TEST_CASE("acks of single batches are judged like cumulative ones") {
  const auto after_second_durable = [](const History& rest) {
    return verdict(CumulativeAck(one_synced), History{Sent{record(0, 2)}, copy(record(1), CopyState::synced)} + rest);
  };
  CHECK(after_second_durable({AckedRange{record(1)}, Purged{record(1)}}) == "holds");
  CHECK_CONTAINS(after_second_durable({AckedRange{record(0)}}), "record 0 of stream client/0.0, which was not durable");
  CHECK_CONTAINS(after_second_durable({AckedRange{record(2)}}), "had sent only");
  CHECK_CONTAINS(after_second_durable({AckedRange{record(1)}, Purged{record(0)}}), "dropped record 0");

  CHECK(verdict(NoLoss{}, {AckedRange{record(1)}, found(record(1), 0), RunFinished{}}) == "holds");
  CHECK(verdict(NoLoss{}, {AckedRange{record(1)}, deleted(1, 1), RunFinished{}}) == "holds");
  CHECK_CONTAINS(verdict(NoLoss{}, {AckedRange{record(1)}, found(record(0), 0), RunFinished{}}), "lacks record 1");

  const History swapped{found(record(1), 0), found(record(0), 1)};
  CHECK(verdict(StreamOrder{}, History{AckedRange{record(1)}} + swapped) == "holds");
  CHECK_CONTAINS(verdict(StreamOrder{}, History{AckedRange{record(1)}, AckedRange{record(0)}} + swapped),
                 "first appears");
}

TEST_CASE("stream-order counts a record that was deleted before its ack arrived") {
  const History both_acked{AckedRange{record(0)}, AckedRange{record(1)}};
  CHECK(verdict(StreamOrder{},
                History{deleted(0, 0)} + both_acked + History{found(record(1), 1), found(record(0), 2)}) == "holds");
  CHECK_CONTAINS(verdict(StreamOrder{}, History{deleted(1, 0), deleted(0, 1)} + both_acked + History{RunFinished{}}),
                 "first appears");
}

TEST_CASE("dead-letter wants a message there once its count is spent and no sooner") {
  const auto with_limit_2 = [](const History& history) {
    return verdict(DeadLetter(2), history + History{RunFinished{}});
  };
  CHECK(with_limit_2({Rejected{record(0), 1}, Rejected{record(0), 2}, DeadLettered{record(0)}}) == "holds");
  CHECK(with_limit_2({Withheld{record(0), 3}, DeadLettered{record(0)}}) == "holds");
  CHECK(with_limit_2({Rejected{record(0), 2}, processed(0)}) == "holds");
  CHECK_CONTAINS(with_limit_2({Rejected{record(0), 1}, Withheld{record(0), 2}, DeadLettered{record(0)}}),
                 "never given up");
  CHECK_CONTAINS(with_limit_2({Rejected{record(0), 2}}), "lacks record 0");
  CHECK_CONTAINS(with_limit_2({Rejected{record(0), 3}}), "the limit is 2");
}

TEST_CASE("a dead letter excuses that record alone and an expiry excuses none") {
  const History stored{found(record(0, 2), 0), RunFinished{}};
  const Expired second_expired{record(1), input, Position{1}};
  CHECK(verdict(AtLeastOnce(output), History{DeadLettered{record(0)}, second_expired, processed(1)} + stored) ==
        "holds");
  CHECK_CONTAINS(verdict(AtLeastOnce(output), History{DeadLettered{record(0)}} + stored), "record 1");
  CHECK_CONTAINS(verdict(AtLeastOnce(output), History{processed(0), second_expired, RunFinished{}}),
                 "a policy removed it");
  CHECK(verdict(ContiguousCommit{}, {delivered(1), second_expired, Committed{input, Position{2}}}) == "holds");
}

TEST_CASE("processing-order holds by key and sets a rejected record aside") {
  const auto with_key = [](std::uint32_t number, std::uint32_t key) {
    return Processed{record(number), input, Position{number}, key};
  };
  CHECK(verdict(ProcessingOrder{}, {with_key(1, 7), with_key(0, 8)}) == "holds");
  CHECK_CONTAINS(verdict(ProcessingOrder{}, {with_key(1, 7), with_key(0, 7)}), "first took effect after");
  CHECK(verdict(ProcessingOrder{}, {Rejected{record(0)}, processed(1), processed(0)}) == "holds");
  CHECK_CONTAINS(verdict(ProcessingOrder{}, {Rejected{record(0)}, processed(2), processed(1)}), "record 1");
}

TEST_CASE("replay resends what bounced before anything else") {
  const History both_bounced{Submitted{record(0, 3)}, Sent{record(0)}, Sent{record(1)}, Bounced{record(1)},
                             Bounced{record(0)}};
  CHECK(verdict(Replay{}, both_bounced + History{Sent{record(0)}, Sent{record(1)}, Sent{record(2)}}) == "holds");
  CHECK(verdict(Replay{}, both_bounced + History{Failed{record(0)}, Sent{record(1)}}) == "holds");
  CHECK_CONTAINS(verdict(Replay{}, both_bounced + History{Sent{record(1)}}), "record 0 was waiting");
  CHECK_CONTAINS(verdict(Replay{}, both_bounced + History{Sent{record(0)}, Sent{record(2)}}), "record 1 was waiting");
  CHECK_CONTAINS(verdict(Replay{}, both_bounced + History{AckedRange{record(0)}, Sent{record(0)}}),
                 "although it had been");
}

TEST_CASE("no-loss demands a transaction's records once it is committed") {
  const History acked{Enlisted{first_transaction, record(0)}, AckedRange{record(0)}};
  const Outcome excusing = GENERATE(Outcome::in_doubt, Outcome::aborted);
  CHECK(verdict(NoLoss{}, acked + History{Decided{first_transaction, excusing}, RunFinished{}}) == "nothing to judge");
  CHECK(verdict(NoLoss{}, acked + History{Decided{first_transaction, excusing}, AckedRange{record(1)},
                                          found(record(1), 1), RunFinished{}}) == "holds");
  CHECK_CONTAINS(verdict(NoLoss{}, acked + History{Decided{first_transaction, Outcome::committed}, RunFinished{}}),
                 "lacks");
}

TEST_CASE("log-agreement") {
  const History committed{Replicated{record(0, 2), input, Position{0}}};
  CHECK(verdict(LogAgreement{}, committed) == "nothing to judge");
  CHECK(verdict(LogAgreement{}, committed + History{delivered(1), Replicated{record(5), output, Position{0}}}) ==
        "holds");
  CHECK(verdict(LogAgreement{}, committed + History{found(record(0), 1)}) ==
        "A reader has record 0 of stream client/0.0 at position 1 of log 0, where record 1 of stream client/0.0 was "
        "committed.");
  CHECK_CONTAINS(verdict(LogAgreement{}, committed + History{Replicated{{}, input, Position{0}}}),
                 "replica has a marker");
}

TEST_CASE("at-least-once") {
  const auto with_two_stored = [](const History& before) {
    return verdict(AtLeastOnce(output), before + History{found(record(0, 2), 0), RunFinished{}});
  };
  CHECK(with_two_stored({processed(1), processed(0), processed(0)}) == "holds");
  CHECK_CONTAINS(with_two_stored({processed(1), deleted(0, 0)}), "a policy removed it");
  CHECK(with_two_stored({deleted(0, 0), processed(0), processed(1)}) == "holds");
  CHECK(with_two_stored({deleted(0, 0), Subscribed{input, Position{1}}, processed(1)}) == "holds");
  CHECK(with_two_stored({Subscribed{input, Position{1}}, processed(1)}) == "holds");
  CHECK_CONTAINS(with_two_stored({processed(0)}),
                 "record 1 of stream client/0.0 was stored at position 1 of log 0, but");
  CHECK_CONTAINS(with_two_stored({Subscribed{input, Position{1}}, Subscribed{input, Position{2}}}), "record 1");
  CHECK(verdict(AtLeastOnce(input), {found(record(0), 0), RunFinished{}}) == "nothing to judge");
}

TEST_CASE("a record of a transaction that does not commit must not take effect") {
  const auto after_enlisting = [](const History& rest) {
    return verdict(AtomicTransactions{},
                   History{Enlisted{first_transaction, record(0)}} + rest + History{RunFinished{}});
  };
  const Decided aborted{first_transaction, Outcome::aborted};
  CHECK(after_enlisting({processed(0), Decided{first_transaction, Outcome::committed}, found(record(0), 0)}) ==
        "holds");
  CHECK(after_enlisting({aborted}) == "holds");
  CHECK_CONTAINS(after_enlisting({aborted, processed(0)}), "took effect, although");
  CHECK_CONTAINS(after_enlisting({processed(0), aborted}), "took effect, and then");
  CHECK_CONTAINS(after_enlisting({processed(0)}), "never committed");
}

TEST_CASE("deletion hides nothing that had gone wrong before it") {
  CHECK(verdict(StoredOnce{}, {deleted(0, 0), deleted(0, 0), found(record(0), 0), found(record(1), 1)}) == "holds");
  CHECK_CONTAINS(verdict(StoredOnce{}, {deleted(0, 0), found(record(0), 1)}), "A second copy");
  CHECK_CONTAINS(verdict(StreamOrder{}, {AckedRange{record(0, 2)}, deleted(1, 0), deleted(0, 1), RunFinished{}}),
                 "first appears");
  CHECK_CONTAINS(verdict(AtLeastOnce(output), {Committed{input, Position{1}}, deleted(0, 0), RunFinished{}}),
                 "never took effect");
  CHECK_CONTAINS(verdict(AtomicTransactions{}, {Enlisted{first_transaction, record(0)}, deleted(0, 0)}),
                 "had not asked");
}

TEST_CASE("records from before a subscription do not exercise at-least-once") {
  CHECK(verdict(AtLeastOnce(output), {Subscribed{input, Position{2}}, found(record(0, 2), 0), RunFinished{}}) ==
        "nothing to judge");
}

TEST_CASE("at-most-once and processing-order") {
  CHECK(verdict(AtMostOnce{}, {processed(1), processed(0)}) == "holds");
  CHECK_CONTAINS(verdict(AtMostOnce{}, {processed(0), Processed{record(0), input, Position{4}}}), "a second time");
  CHECK(verdict(ProcessingOrder{}, {processed(0), processed(2), processed(0), processed(3)}) == "holds");
  CHECK(verdict(ProcessingOrder{}, {processed(2), Processed{record(0), output, Position{0}}}) == "holds");
  CHECK_CONTAINS(verdict(ProcessingOrder{}, {processed(2), processed(1)}), "after the one at position 2");
}

TEST_CASE("single-owner") {
  const History owned{Assigned{client, input, 1}};
  CHECK(verdict(SingleOwner{},
                owned + owned + History{Assigned{ActorId{1}, input, 2}, Assigned{ActorId{1}, output, 1}}) == "holds");
  CHECK_CONTAINS(verdict(SingleOwner{}, owned + History{Assigned{ActorId{1}, input, 1}}), "assigned to both");
}

TEST_CASE("contiguous-commit and commit-monotonic") {
  const History around_a_hole{delivered(0), delivered(2), Handled{input, Position{2}}};
  const Committed both{input, Position{3}};
  CHECK(verdict(ContiguousCommit{}, around_a_hole + History{Handled{input, Position{0}}, delivered(0), both}) ==
        "holds");
  CHECK(verdict(ContiguousCommit{}, around_a_hole + History{Committed{input, Position{0}}}) == "holds");
  CHECK_CONTAINS(verdict(ContiguousCommit{}, around_a_hole + History{both}), "position 0 was unfinished");
  CHECK(verdict(CommitMonotonic{}, {both, both, Committed{output, Position{1}}}) == "holds");
  CHECK_CONTAINS(verdict(CommitMonotonic{}, {both, Committed{input, Position{2}}}), "went back from position 3");
}

TEST_CASE("atomic-transactions") {
  const auto ending = [](Outcome outcome, const History& seen) {
    const History begun{Enlisted{first_transaction, record(0)}, Enlisted{first_transaction, record(1)},
                        Decided{first_transaction, outcome}};
    return verdict(AtomicTransactions{}, begun + seen + History{RunFinished{}});
  };
  const History whole{found(record(0, 2), 0)};
  const History half{found(record(0), 0)};
  CHECK(ending(Outcome::committed, whole) == "holds");
  CHECK(ending(Outcome::in_doubt, whole) == "holds");
  CHECK(ending(Outcome::in_doubt, {}) == "holds");
  CHECK(ending(Outcome::aborted, {delivered(0)}) == "holds");
  CHECK_CONTAINS(ending(Outcome::committed, {}), "was committed");
  CHECK_CONTAINS(ending(Outcome::in_doubt, half), "is visible in part");
  CHECK_CONTAINS(ending(Outcome::aborted, half), "was aborted");
  CHECK_CONTAINS(ending(Outcome::open, {Read{record(0), input, Position{0}, true}}), "had not asked to commit");
  CHECK_CONTAINS(ending(Outcome::in_doubt, whole + History{Decided{first_transaction, Outcome::aborted}}),
                 "aborted after");
}

TEST_CASE("chain-order holds each consumer behind its predecessor's checkpoint") {
  using namespace std::chrono_literals;
  // A click, an install, a click and a purchase, 10 ms apart, with a hole at position 2.
  const History read{Staged{input, Position{0}, 0, 0ms}, Staged{input, Position{1}, 1, 10ms},
                     Staged{input, Position{3}, 0, 20ms}, Staged{input, Position{4}, 2, 30ms}};
  const History one_click = read + History{Handled{input, Position{0}}};
  const History both_clicks = one_click + History{Handled{input, Position{3}}};
  const History install{Began{input, Position{1}}};
  const History purchase{Began{input, Position{4}}};

  CHECK_CONTAINS(verdict(ChainOrder{}, read + install), "had not finished position 0");
  CHECK(verdict(ChainOrder{}, one_click + install) == "holds");
  CHECK_CONTAINS(verdict(ChainOrder{}, both_clicks + purchase), "had not finished position 1");
  CHECK_CONTAINS(verdict(ChainOrder{}, read + History{Began{input, Position{5}}}), "had not read");
  CHECK(verdict(ChainOrder{}, one_click + read + install) == "holds");

  CHECK(verdict(ChainOrder{{1}}, one_click + install) == "holds");
  CHECK_CONTAINS(verdict(ChainOrder{{2}}, one_click + install), "within the safety distance");
  CHECK_CONTAINS(verdict(ChainOrder{{0, 1ms}}, one_click + install), "within the safety distance");
  CHECK(verdict(ChainOrder{{3, 20ms}}, both_clicks + install) == "holds");
  CHECK_CONTAINS(verdict(ChainOrder{{3, 21ms}}, both_clicks + install), "within the safety distance");

  const History release{Released{input, Position{5}}};
  CHECK(verdict(ChainOrder{{9, 1s}}, both_clicks + release + install) == "holds");
  CHECK_CONTAINS(verdict(ChainOrder{{9}}, one_click + release + install), "within the safety distance");
  CHECK_CONTAINS(verdict(ChainOrder{{9}}, both_clicks + History{Released{input, Position{1}}} + install), "within");
}

TEST_CASE("lag is measured whenever the log or the commit moves") {
  const Judge judge = judged(
      LagObserver{output}, {Replicated{record(0, 4), input, Position{0}}, Replicated{record(0, 4), input, Position{0}},
                            Replicated{record(0, 9), output, Position{0}}, Committed{input, Position{3}}});
  REQUIRE(judge.gauges().size() == 1);
  const Gauge& lag = judge.gauges().front();
  CHECK(std::tuple(lag.per, lag.amount, lag.most) == std::tuple(2U, 5U, 4.0));
}

}  // namespace weir::test::monitoring
