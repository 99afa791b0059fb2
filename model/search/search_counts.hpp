#pragma once

#include <weir/detail/check.hpp>

#include "store/block.hpp"

namespace weir::detail {

/// A step, or with no ordinal a state, at which something was found.
struct Discovery {
  std::uint64_t length = 0;
  Fingerprint fingerprint = 0;  ///< Breaks ties in a way that does not depend on threads.
  std::optional<Ordinal> ordinal;
  StateNumber state = 0;

  /// Keeps the shorter.
  static void keep(std::optional<Discovery>& best, const std::optional<Discovery>& other) {
    if (other && (!best || std::tie(other->length, other->fingerprint, other->ordinal) <
                               std::tie(best->length, best->fingerprint, best->ordinal))) {
      best = other;
    }
  }
};

struct SearchCounts {
  std::uint64_t states = 0;
  std::uint64_t steps = 0;
  std::uint64_t dropped = 0;  ///< Steps that were cut off, or that violated.
  std::uint64_t pruned = 0;
  std::uint64_t dead_ends = 0;
  std::uint64_t completions = 0;
  std::uint64_t healed = 0;  ///< With the states that stand for a healed one.
  CutOffs cut_off;
  std::vector<std::uint64_t> exercised;             ///< By monitor.
  std::vector<std::uint64_t> probes;                ///< By Probe::index.
  std::vector<std::optional<Discovery>> witnesses;  ///< The same.
  std::vector<std::optional<Discovery>> examples;   ///< By claim.
  std::vector<Discovery> places;                    ///< The steps to the states that were sought.
  std::optional<Discovery> violation;

  [[nodiscard]] bool has_witness(const Probe& probe) const {
    return probe.index() < witnesses.size() && witnesses[probe.index()];
  }
  void add(const SearchCounts& other);
};

}  // namespace weir::detail
