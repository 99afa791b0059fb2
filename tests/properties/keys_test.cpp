// The monitors of keys and of ack receipts.
#include "properties/histories.hpp"

namespace weir::test::monitoring {
namespace {

History written(std::uint32_t number, std::uint64_t key, bool is_tombstone = false) {
  return {Keyed{record(number), key, is_tombstone, stream}, AckedRange{record(number)}};
}

Processed effect_in(std::uint16_t log, std::uint32_t number) { return {record(number), LogId{log}, Position{}}; }

}  // namespace

TEST_CASE("key-order holds across logs and only for acknowledged records of one key") {
  const History swapped{effect_in(1, 1), effect_in(0, 0), RunFinished{}};
  CHECK_CONTAINS(verdict(KeyOrder{}, written(0, 7) + written(1, 7) + swapped), "same key and was sent later");
  CHECK(verdict(KeyOrder{}, written(0, 7) + written(1, 8) + swapped) == "holds");
  CHECK(verdict(KeyOrder{}, History{Keyed{record(0), 7, false, stream}} + written(1, 7) + swapped) == "holds");
  CHECK(verdict(KeyOrder{}, written(0, 7) + written(1, 7) + History{effect_in(0, 0)} + swapped) == "holds");
}

TEST_CASE("last-value wants the last acknowledged value of a key and none after a tombstone") {
  const auto reading = [](const History& writes, const History& found) {
    return verdict(LastValue{}, writes + found + History{RunFinished{}});
  };
  CHECK(reading({Keyed{record(0), 7, false, stream}}, {}) == "nothing to judge");
  const History replaced = written(0, 7) + written(1, 7);
  CHECK(reading(replaced, {found(record(1), 1)}) == "holds");
  CHECK(reading(replaced, {found(record(0, 2), 0)}) == "holds");
  CHECK_CONTAINS(reading(replaced, {found(record(0), 0)}), "replaced it");
  CHECK_CONTAINS(reading(replaced, {}), "has no value");
  CHECK_CONTAINS(reading(replaced + History{Discarded{record(0, 2), LogId{}, Position{}, true}}, {}), "has no value");
  CHECK(reading(replaced + History{Discarded{record(0, 2)}}, {}) == "nothing to judge");

  const History deleted = written(0, 7) + written(1, 7, true);
  CHECK(reading(deleted, {}) == "holds");
  CHECK_CONTAINS(reading(deleted, {found(record(0), 0)}), "deleted it");

  const History unanswered = written(0, 7) + History{Keyed{record(1), 7, false, stream}};
  CHECK(reading(unanswered, {found(record(0), 0)}) == "holds");
  CHECK(reading(unanswered, {found(record(1), 1)}) == "holds");
}

TEST_CASE("ack-receipt forbids a delivery of what has a receipt") {
  const Receipted receipt{LogId{}, Position{0}, Position{2}};
  const auto sent = [](std::uint32_t number) { return Dispatched{record(number), LogId{}, Position{number}}; };
  CHECK(verdict(AckReceipt{}, {sent(1), receipt, sent(2)}) == "holds");
  CHECK_CONTAINS(verdict(AckReceipt{}, {receipt, sent(1)}), "delivered again");
}

}  // namespace weir::test::monitoring
