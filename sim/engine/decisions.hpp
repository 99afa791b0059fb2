#pragma once

#include <unordered_map>
#include <weir/detail/random.hpp>
#include <weir/detail/simulate.hpp>

namespace weir::detail {

/// Why a number is drawn. The purposes after these are the fault rules, in their order.
enum class Purpose : std::uint8_t {
  latency,
  choice,
  sync,
  lost_writes,
  lost_messages,
  notice,
  nature,
  variant,
  faults
};

/// The source of every small decision in a run: a seed, perhaps recorded, or a script.
class Decisions {
 public:
  Decisions(const System& system, const FaultRules& rules, const RunOptions& options);

  /// The subject is a Value or a ValueView. It is only looked at for a script or a recording.
  template <class Subject>
  [[gnu::always_inline]] std::uint32_t below(std::uint32_t bound, ActorId component, Purpose purpose,
                                             const Subject& subject) {
    const auto index = static_cast<std::size_t>(purpose);
    const std::uint32_t drawn = stream(component, index).below(bound);
    return keyed_ ? keyed(drawn, bound, component, index, view_of(subject)) : drawn;
  }

  template <class Subject>
  [[gnu::always_inline]] Duration within(Latency range, ActorId component, Purpose purpose, const Subject& subject) {
    const auto spread = static_cast<std::uint32_t>((range.most - range.least).count());
    return range.least + Duration{below(spread + 1, component, purpose, subject)};
  }

  /// Odds of 0 mean never, unless a script says otherwise.
  bool one_in(std::uint32_t odds, ActorId component, std::size_t purpose, ValueView subject) {
    const bool drawn = odds != 0 && stream(component, purpose).one_in(odds);
    return keyed_ ? keyed(drawn ? 1 : 0, 2, component, purpose, subject) != 0 : drawn;
  }

  /// Until faults stop. After that the run's own seed decides again, so that a script needs no other.
  void take_turn(std::uint64_t seed);
  void on_healed();
  /// From now on, and in place of any script.
  void draw_from(std::uint64_t seed);
  /// A script names a strike by how many chances came before it. So those count even at odds of 0, if the odds may
  /// rise.
  [[nodiscard]] bool counts_every_chance() const { return script_ != nullptr || (keyed_ && has_turns_); }

  static constexpr std::size_t purpose_of_rule(std::size_t rule) {
    return static_cast<std::size_t>(Purpose::faults) + rule;
  }

 private:
  static ValueView view_of(ValueView view) { return view; }
  static ValueView view_of(const Value& value) { return value.view(); }
  Random& stream(ActorId component, std::size_t purpose) { return streams_[(purpose * actors_) + component.index]; }
  [[gnu::cold]] std::uint32_t keyed(std::uint32_t drawn, std::uint32_t bound, ActorId component, std::size_t purpose,
                                    ValueView subject);
  [[nodiscard]] bool lists(const Script* script, std::size_t purpose) const;
  void leave_recording_to_seed();
  void seed_streams();

  const System* system_;
  const FaultRules* rules_;
  const Script* script_;
  Script* recording_;
  decltype(RunOptions::on_recorded) on_recorded_;
  std::uint64_t seed_;
  std::uint64_t shift_ = 0;  ///< Of every stream.
  bool has_turns_;
  bool keyed_;
  bool healed_ = false;
  std::size_t actors_;
  std::vector<Random> streams_;
  // By a hash of the key, since shrinking follows thousands of scripts.
  std::unordered_map<std::uint64_t, std::uint32_t> occurrences_;
  std::unordered_map<std::uint64_t, std::uint32_t> scripted_;
};

}  // namespace weir::detail
