// The course of a run: faults, healing, the read-back, and the verdict on progress.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "simulator.hpp"

namespace weir {

const Probe input_handled{"an actor handled a message, a timer or a sync"};

namespace detail {
namespace {

constexpr std::uint64_t events_between_checkpoints = 1U << 9U;

}  // namespace

void Simulator::start_all() {
  if (system_->variants() > 1) {
    variant_ = static_cast<std::uint16_t>(
        stage_.decisions.below(system_->variants(), ActorId{0}, Purpose::variant, ValueView{}));
  }
  set_alarm();
  for (const ActorId id : system_->ids()) {
    if (system_->node_of(id) == id) {
      create_actors(id);
    }
  }
  for (const ActorId id : system_->ids()) {
    send_start(id);
  }
  drain_calls();
}

void Simulator::create_actors(ActorId node) {
  nodes_[node.index].up = true;
  for (const ActorId id : system_->ids().subspan(node.index)) {
    const System::Actor& actor = system_->actor(id);
    if (actor.node == node) {
      processes_[id.index].state = actor.initial;
      processes_[id.index].actor = processes_[id.index].state.data();
      if (actor.placement.awaited && !std::exchange(processes_[id.index].unfinished, true)) {
        ++unfinished_;
      }
    }
  }
}

void Simulator::take_over() {
  by_hand_ = true;
  stage_.nemesis.stop();
  network_.make_breaks_total();
}

void Simulator::set_alarm() { alarm_ = std::min(stage_.nemesis.next_alarm(), patience_ends_); }

void Simulator::on_alarm() {
  if (!stage_.healed) {
    stage_.queue.advance_to(alarm_);
    if (const std::optional<Fault> fault = stage_.nemesis.take_due()) {
      inject(*fault);
    } else {
      heal();
    }
    set_alarm();
  } else {
    give_up(fmt::format("{} after faults stopped", duration_text(system_->patience().time)));
  }
}

void Simulator::on_checkpoint() {
  const std::optional<std::uint64_t> limit = system_->event_limit();
  pulse();
  if (ended_) {
    return;
  }
  if (stop_ != nullptr && stop_->load(std::memory_order_relaxed)) {
    abandoned_ = true;
    end();
  } else if (limit && events_ >= *limit) {
    finished_ = !has_work_;
    end();
  } else if (!limit && events_ - phase_began_ >= patience_events_) {
    if (stage_.healed) {
      give_up(fmt::format("{} events after faults stopped", patience_events_));
    } else if (patience_events_ == system_->patience().events && stage_.nemesis.awaits_a_given_fault() &&
               std::exchange(waited_until_, stage_.now()) < stage_.now()) {
      phase_began_ = events_;  // To heal now would drop a fault that the user asked for.
    } else {
      heal();
      note_heal_after_now();
    }
  }
  advance_phase();
  if (!ended_) {
    const std::uint64_t bound = limit.value_or(phase_began_ + patience_events_);
    checkpoint_ = std::min(bound, ((events_ / events_between_checkpoints) + 1) * events_between_checkpoints);
  }
}

void Simulator::heal() {
  if (std::exchange(stage_.healed, true)) {
    return;
  }
  if (recording_ != nullptr) {
    recording_->heal_at = stage_.now();
  }
  stage_.nemesis.stop();
  stage_.decisions.on_healed();
  points_can_fail_ = false;
  stage_.trace(TraceEvent::Kind::note, {}, "faults stop");
  phase_began_ = events_;
  patience_ends_ = system_->event_limit() ? Duration::max() : stage_.now() + system_->patience().time;
  for (ActiveFault& active : active_faults_) {
    end_fault(active);
  }
  end_aftereffects();
  set_alarm();
  checkpoint_ = 0;
}

void Simulator::finish() {
  if (std::exchange(processes_[self().index].unfinished, false) && --unfinished_ == 0) {
    stage_.nemesis.on_work_finished(stage_.now());
    set_alarm();
    checkpoint_ = 0;  // The next phase begins between steps.
  }
}

void Simulator::advance_phase() {
  if (ended_ || !has_work_ || !stage_.healed || unfinished_ > 0) {
    return;
  }
  if (!std::exchange(reading_back_, true)) {
    stage_.trace(TraceEvent::Kind::note, {}, "the work is done; reading back");
    for (const ActorId id : system_->ids()) {
      if (reads_back(system_->actor(id))) {
        processes_[id.index].unfinished = true;
        ++unfinished_;
        calls_.emplace_back(id, ActorId{}, FinalRead{});
      }
    }
    drain_calls();
  }
  if (unfinished_ == 0 && !ended_) {
    finished_ = true;
    observe(ValueView::of(RunFinished{}));
    end();
  }
}

void Simulator::give_up(std::string_view when) {
  finished_ = !has_work_;
  if (has_work_ && system_->checks_progress()) {
    std::vector<std::string_view> late;
    for (const ActorId id : system_->ids()) {
      if (processes_[id.index].unfinished) {
        late.emplace_back(system_->name(id));
      }
    }
    violation_ = {std::string(progress_property),
                  fmt::format("The {} of {} was still unfinished {}.", reading_back_ ? "read-back" : "work",
                              fmt::join(late, ", "), when)};
  }
  end();
}

void Simulator::end() {
  ended_ = true;
  checkpoint_ = 0;
  if (!stage_.healed) {
    note_heal_after_now();
  }
}

// A script heals before the events of its instant, and this instant's have already run.
void Simulator::note_heal_after_now() {
  if (recording_ != nullptr) {
    recording_->heal_at = stage_.now() + Duration{1};
  }
}

RunResult Simulator::result() const {
  RunResult result{violation_, events_,         scramble(digest_), stage_.now(), finished_,
                   abandoned_, panel_.counts(), stage_.faults,     probes_,      panel_.gauges()};
  result.probes[input_handled.index()] = has_stepped_ || messages_ > 0 ? 1 : 0;
  if (system_->checks_progress()) {
    const bool judged = has_work_ && (finished_ || (violation_ && violation_->property == progress_property));
    result.properties.push_back({progress_property, judged ? 1U : 0U});
  }
  return result;
}

}  // namespace detail
}  // namespace weir
