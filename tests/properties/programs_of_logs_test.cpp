// The monitors that judge real programs on partitions.
#include <weir/detail/outside.hpp>
#include <weir/programs/consumer_monitors.hpp>
#include <weir/programs/monitors.hpp>

#include "properties/histories.hpp"

namespace weir::test::of_logs {

using monitoring::client;
using monitoring::History;
using monitoring::verdict;
using monitoring::operator+;
using namespace programs;

constexpr Records tokens(std::uint32_t first, std::uint32_t count = 1) {
  return {detail::token_stream(client, 0), first, count};
}
/// The read-back of partitions that hold these tokens.
History partitions(const std::vector<std::vector<std::uint32_t>>& logs) {
  History history;
  for (LogId log; const std::vector<std::uint32_t>& numbers : logs) {
    for (Position position; const std::uint32_t number : numbers) {
      history.emplace_back(Stored{tokens(number), position++, log});
    }
    ++log;
  }
  return history + History{RunFinished{}};
}

TEST_CASE("an acknowledged record is in some partition, unless the user deleted it") {
  CHECK(verdict(NoLoss{}, History{Covered{tokens(0, 3)}} + partitions({{0, 2}, {1}})) == "holds");
  CHECK_CONTAINS(verdict(NoLoss{}, History{Vouched{tokens(0, 3)}} + partitions({{0, 2}})), "lacks record weir-0-1");
  CHECK(verdict(NoLoss{}, History{Covered{tokens(0, 3)}, Excused{tokens(1)}} + partitions({{0, 2}})) == "holds");
}

TEST_CASE("a record is stored once in all partitions together") {
  const StoredOnce monitor{Store::partitions};
  CHECK(verdict(monitor, partitions({{0, 2}, {1, 3}})) == "holds");
  CHECK(verdict(StoredOnce{Store::table}, partitions({{0, 1}}) + partitions({{0, 1}})) == "holds");
  CHECK(verdict(monitor, partitions({{0, 2}, {2}})) ==
        "A second copy of record weir-0-2 is stored at offset 0 of partition 1.");
}

TEST_CASE("order is promised only within a partition") {
  const StreamOrder monitor{Store::partitions};
  const History sent{Carried{client, 0, {}, tokens(0, 4)}, Covered{tokens(0, 6)}};
  CHECK(verdict(monitor, sent + partitions({{1, 3}, {0, 2, 0}})) == "holds");
  CHECK_CONTAINS(verdict(monitor, sent + partitions({{1, 3}, {2, 0}})),
                 "weir-0-0 first appears at offset 1 of partition 1");
  CHECK(verdict(monitor, sent + History{Excused{tokens(0)}} + partitions({{2, 0}})) == "holds");
  const History fed_again = sent + History{LifeEnded{client}, Carried{client, 0, {}, tokens(0, 6)}};
  CHECK(verdict(monitor, fed_again + partitions({{2, 0, 4}, {1, 3, 5}})) == "holds");
  CHECK_CONTAINS(verdict(monitor, fed_again + partitions({{5, 4}})), "weir-0-4 first appears");
}

TEST_CASE("with partitions too, a producer may vouch only for what an ack has covered") {
  CHECK(verdict(VouchesForAcked{}, {Covered{tokens(0, 2)}, Vouched{tokens(1)}}) == "holds");
  CHECK_CONTAINS(verdict(VouchesForAcked{}, {Covered{tokens(0)}, Vouched{tokens(1)}}), "vouched for record weir-0-1");
}

TEST_CASE("a consumer owes an effect for each promised token from the subscription's start on") {
  const auto after = [](const History& history) {
    return verdict(AtLeastOnce{},
                   History{Covered{tokens(0)}, Vouched{tokens(1)}} + history + partitions({{0, 1, 2}, {0}}));
  };
  const Subscribed late{LogId{0}, Position{1}};
  const Subscribed too_late{LogId{1}, Position{1}};
  CHECK(after({Processed{tokens(0, 2)}, Drained{}}) == "holds");
  CHECK(after({Processed{tokens(0)}, Drained{}}) ==
        "The record weir-0-1 was stored at offset 1 of partition 0, but never took effect.");
  CHECK(after({Processed{tokens(0)}}) == "nothing to judge");
  CHECK_CONTAINS(after({Processed{tokens(0)}, Drained{std::chrono::seconds(2)}}), "no new record had come for 2 s");
  CHECK(after({Processed{tokens(0)}, Excused{tokens(1)}, Drained{}}) == "holds");
  CHECK(after({late, too_late, Processed{tokens(1)}, Drained{}}) == "holds");
  CHECK_CONTAINS(after({late, Processed{tokens(1)}, Drained{}}), "weir-0-0 was stored at offset 0 of partition 1");
  CHECK_CONTAINS(after({Subscribed{}, late, too_late, Processed{tokens(1)}, Drained{}}), "offset 0 of partition 0");
  CHECK(after({Subscribed{LogId{0}, Position{2}}, too_late, Drained{}}) == "nothing to judge");
}

TEST_CASE("a token that is printed twice has taken effect twice") {
  CHECK(verdict(AtMostOnce{}, {Processed{tokens(1, 2)}, Processed{tokens(0)}}) == "holds");
  CHECK(verdict(AtMostOnce{}, {Processed{tokens(1)}, Processed{tokens(0, 2)}}) ==
        "The record weir-0-1 took effect a second time.");
}

TEST_CASE("first effects follow the order of their partition, by any copy that fits") {
  const History printed{Processed{tokens(1)}, Processed{tokens(0, 3)}};
  CHECK(verdict(ProcessingOrder{}, printed + partitions({{0, 2}, {1}})) == "holds");
  CHECK(verdict(ProcessingOrder{}, printed + partitions({{0, 1, 2}})) ==
        "The record weir-0-0, at offset 0 of partition 0, first took effect after record weir-0-1, at offset 1.");
  CHECK(verdict(ProcessingOrder{}, printed + partitions({{0, 1, 0, 2}})) == "holds");
  CHECK(verdict(ProcessingOrder{}, printed + partitions({{0, 1, 2}, {0}})) == "holds");
}

TEST_CASE("each group's commits rise in each partition") {
  const History commits{Committed{"a", LogId{0}, 5}, Committed{"b", LogId{0}, 1}, Committed{"a", LogId{1}, 2},
                        Committed{"a", LogId{0}, 5}};
  CHECK(verdict(CommitMonotonic{}, commits) == "holds");
  CHECK(verdict(CommitMonotonic{}, commits + History{Committed{"a", LogId{0}, 4}}) ==
        "The commit of group a in partition 0 went back from offset 5 to 4.");
}

}  // namespace weir::test::of_logs
