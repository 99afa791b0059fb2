#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <weir/detail/random.hpp>
#include <weir/detail/type.hpp>

namespace weir::detail {

/// How long after its step an aimed fault comes: up to 16 ms.
constexpr std::uint32_t soon_magnitude = 13;

/// Picks the steps at which an explored run aims further faults. It goes by the type of a step's input, so that a rare
/// message draws nearly as many as a heartbeat does.
class InputAim {
 public:
  /// It picks nothing.
  InputAim() = default;
  explicit InputAim(std::uint64_t seed);

  struct Shot {
    Duration after{};  ///< From the instant of the step. A fault of that very instant comes before the step.
    /// The node's traffic and syncs of that one instant are held back for so long, while those on other connections and
    /// unordered links go on. If there is none, the fault is of any kind.
    std::optional<Duration> delay;
  };

  [[nodiscard]] bool is_on() const { return shots_left_ > 0; }
  /// For each message or timer, once its time is known.
  std::optional<Shot> on_input(const Type& type);

 private:
  Random random_{0};
  std::uint64_t seed_ = 0;
  std::uint32_t shots_left_ = 0;
  std::uint32_t type_odds_ = 1;
  std::uint32_t delay_percent_ = 0;
  std::uint32_t longest_magnitude_ = 0;
  /// Against a shot at the next input of each type; 0 for a type that is left alone. Only ever looked up.
  boost::unordered_flat_map<const Type*, std::uint32_t> odds_;
};

}  // namespace weir::detail
