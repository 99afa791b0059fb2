#pragma once

#include <weir/detail/handlers.hpp>
#include <weir/properties.hpp>

#include "support/test.hpp"

namespace weir::test::monitoring {

using namespace facts;
using namespace monitors;
using History = std::vector<Value>;

constexpr ActorId client{0};
constexpr StreamId stream{client, 0, 0};
constexpr StreamId other_stream{client, 0, 1};
constexpr DurabilityRule one_synced{1, CopyState::synced};

constexpr Records record(std::uint32_t first, std::uint32_t count = 1) { return {stream, first, count}; }

inline Copy copy(Records records, CopyState state, std::uint16_t node = 1, std::uint32_t position = 0) {
  return {records, ActorId{node}, state, LogId{}, Position{position}};
}

inline Found found(Records records, std::uint32_t position) { return {records, Position{position}, std::nullopt}; }

inline History operator+(History first, const History& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

template <class Monitor>
Judge judged(Monitor monitor, const History& history) {
  static const std::vector<std::string> names{"client"};
  Judge judge(names);
  for (const Value& fact : history) {
    if (const auto handler = detail::handlers_of<Monitor, Judge>().find(*fact.view().type)) {
      handler(&monitor, judge, fact.view());
    }
  }
  return judge;
}

template <class Monitor>
std::string verdict(Monitor monitor, const History& history) {
  const Judge judge = judged(std::move(monitor), history);
  if (const std::optional<Violation>& violation = judge.violation()) {
    return violation->sentence;
  }
  return judge.times_exercised() > 0 ? "holds" : "nothing to judge";
}

}  // namespace weir::test::monitoring
