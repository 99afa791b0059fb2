// Every monitor that Weir ships.
#pragma once

#include <array>
#include <weir/monitors/atomic_transactions.hpp>
#include <weir/monitors/bounded_attempts.hpp>
#include <weir/monitors/bounded_inflight.hpp>
#include <weir/monitors/chain_order.hpp>
#include <weir/monitors/commits.hpp>
#include <weir/monitors/cumulative_ack.hpp>
#include <weir/monitors/dead_letter.hpp>
#include <weir/monitors/durable_before_queryable.hpp>
#include <weir/monitors/log_agreement.hpp>
#include <weir/monitors/no_loss.hpp>
#include <weir/monitors/observers.hpp>
#include <weir/monitors/processing.hpp>
#include <weir/monitors/replay.hpp>
#include <weir/monitors/single_owner.hpp>
#include <weir/monitors/stored_once.hpp>
#include <weir/monitors/stream_order.hpp>

namespace weir {

struct PropertyDefinition {
  std::string_view name;
  std::string_view holds_when;

  template <class Monitor>
  static constexpr PropertyDefinition of() {
    return {Monitor::name, Monitor::holds_when};
  }
};

/// The four invariants that every streaming protocol is held to.
inline constexpr auto core_properties = std::to_array({
    monitors::CumulativeAck::name,
    monitors::Replay::name,
    monitors::StreamOrder::name,
    monitors::DurableBeforeQueryable::name,
});

inline constexpr auto all_properties = std::to_array<PropertyDefinition>({
    PropertyDefinition::of<monitors::CumulativeAck>(),
    PropertyDefinition::of<monitors::Replay>(),
    PropertyDefinition::of<monitors::StreamOrder>(),
    PropertyDefinition::of<monitors::DurableBeforeQueryable>(),
    PropertyDefinition::of<monitors::NoLoss>(),
    PropertyDefinition::of<monitors::StoredOnce>(),
    PropertyDefinition::of<monitors::BoundedInflight>(),
    PropertyDefinition::of<monitors::LogAgreement>(),
    PropertyDefinition::of<monitors::AtLeastOnce>(),
    PropertyDefinition::of<monitors::AtMostOnce>(),
    PropertyDefinition::of<monitors::ProcessingOrder>(),
    PropertyDefinition::of<monitors::SingleOwner>(),
    PropertyDefinition::of<monitors::ContiguousCommit>(),
    PropertyDefinition::of<monitors::CommitMonotonic>(),
    PropertyDefinition::of<monitors::AtomicTransactions>(),
    PropertyDefinition::of<monitors::DeadLetter>(),
    PropertyDefinition::of<monitors::BoundedAttempts>(),
    PropertyDefinition::of<monitors::ChainOrder>(),
    {progress_property, "Once faults stop, all work finishes"},
});

}  // namespace weir
