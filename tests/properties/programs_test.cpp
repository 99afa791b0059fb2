// The monitors that judge real programs.
#include <weir/detail/outside.hpp>
#include <weir/programs/monitors.hpp>

#include "properties/histories.hpp"

namespace weir::test::of_programs {

using monitoring::client;
using monitoring::History;
using monitoring::verdict;
using namespace programs;

constexpr Records tokens(std::uint32_t first, std::uint32_t count = 1) {
  return {detail::token_stream(client, 0), first, count};
}
Carried on_call(std::uint32_t call, Records originals) { return {client, call, {}, originals}; }
const LifeEnded ends_well{client, true};
const LifeEnded crashes{client, false};

TEST_CASE("a program's replay may begin anywhere up to its first unconfirmed record") {
  const auto resent_from = [](std::uint32_t first) {
    return verdict(Replay{}, {on_call(0, tokens(0, 4)), Covered{tokens(0, 2)}, on_call(1, tokens(first, 6 - first)),
                              Covered{tokens(first, 6 - first)}, ends_well});
  };
  CHECK(resent_from(0) == "holds");  // The ack was written, but perhaps never read.
  CHECK(resent_from(2) == "holds");
  CHECK(resent_from(3) == "While record weir-0-2 was waiting to be sent again, the program sent record weir-0-3.");
  CHECK_CONTAINS(resent_from(4), "record weir-0-2 was neither acknowledged nor reported as failed");
}

TEST_CASE("a replay that is cut short leaves its debt to the next call") {
  const auto then = [](const History& rest) {
    using monitoring::operator+;
    return verdict(Replay{}, History{on_call(0, tokens(0, 3)), on_call(1, tokens(0))} + rest + History{RunFinished{}});
  };
  CHECK(then({on_call(2, tokens(0, 4))}) == "holds");
  CHECK_CONTAINS(then({on_call(2, tokens(0, 2)), on_call(2, tokens(3))}), "weir-0-2 was waiting");
  CHECK_CONTAINS(then({on_call(2, tokens(3)), on_call(2, tokens(0))}), "weir-0-0 again only after newer records");
  CHECK_CONTAINS(then({on_call(1, tokens(0))}), "a second time on one call");
}

TEST_CASE("a record that is reported as failed, or a crash, excuses a replay") {
  CHECK(verdict(Replay{}, {on_call(0, tokens(0, 2)), on_call(1, tokens(1)), GivenUp{tokens(0)}, Covered{tokens(1)},
                           ends_well}) == "holds");
  CHECK(verdict(Replay{}, {on_call(0, tokens(0, 2)), crashes, on_call(1, tokens(1)), Covered{tokens(1)}, ends_well}) ==
        "holds");
}

TEST_CASE("a producer's records keep the order in which it was fed, unless it spreads them over streams") {
  const auto order_of = [](History history, const std::vector<std::uint32_t>& stored) {
    history.emplace_back(Covered{tokens(0, 4)});
    for (Position position; const std::uint32_t number : stored) {
      history.emplace_back(Stored{tokens(number), position++});
    }
    return verdict(StreamOrder{}, history);
  };
  const History in_turn{on_call(0, tokens(0, 2)), on_call(1, tokens(1, 3))};
  CHECK(order_of(in_turn, {0, 1, 2, 1, 3}) == "holds");
  CHECK(order_of(in_turn, {0, 2, 3, 1}) ==
        "The acknowledged record weir-0-1 first appears at position 3, after record weir-0-3 at position 2.");
  const History spread{on_call(0, tokens(0)), on_call(1, tokens(1)), on_call(0, tokens(2)), on_call(1, tokens(3))};
  CHECK(order_of(spread, {1, 3, 0, 2}) == "holds");
  CHECK_CONTAINS(order_of(spread, {3, 0, 1, 2}), "weir-0-1 first appears");
}

TEST_CASE("a program may vouch only for what an ack has covered") {
  const CumulativeAck monitor{monitors::CumulativeAck(monitoring::one_synced), {}};
  CHECK(verdict(monitor, {Covered{tokens(0, 2)}, Vouched{tokens(1)}}) == "holds");
  CHECK_CONTAINS(verdict(monitor, {Covered{tokens(0, 2)}, Vouched{tokens(1, 2)}}), "vouched for record weir-0-2");
}

}  // namespace weir::test::of_programs
