#include "phases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "simulator.hpp"

namespace weir::detail {
namespace {

constexpr std::uint64_t events_between_checkpoints = 1U << 9U;

// A system with claims and no work has no end of its own, and most never fall quiet.
constexpr std::uint64_t events_with_faults = 8000;
constexpr std::uint64_t events_after_faults = 1500;

bool gives_work(const System::Actor& actor) { return actor.placement.awaited || reads_back(actor); }

}  // namespace

Phases::Phases(Simulator& simulator, SimulationState& state, Nodes& nodes, TimedFaults& faults,
               const RunOptions& options)
    : simulator_(&simulator),
      state_(&state),
      nodes_(&nodes),
      faults_(&faults),
      deadline_(options.deadline),
      branch_(options.branch),
      patience_events_(std::min(state.system->patience().events, options.patience_events)),
      has_work_(std::ranges::any_of(state.system->actors(), gives_work)),
      waits_for_outside_(state.system->is_served()) {}

void Phases::set_alarm() {
  state_->alarm = std::min({state_->nemesis.next_alarm(), patience_ends_, simulator_->idleness().wake_at()});
}

void Phases::look_for_idleness() {
  if (Idleness& idleness = simulator_->idleness(); simulator_->events() >= idleness.next_look() && !has_ended()) {
    idleness.look();
    set_alarm();
  }
}

void Phases::on_alarm() {
  if (state_->alarm == simulator_->idleness().wake_at() && state_->alarm != Duration::max()) {
    state_->queue.advance_to(state_->alarm);
    simulator_->wake();
    return;
  }
  if (state_->is_healed()) {
    give_up(fmt::format("{} after faults stopped", duration_text(state_->system->patience().time)));
    return;
  }
  state_->queue.advance_to(state_->alarm);
  if (const std::optional<std::uint64_t> seed = state_->nemesis.take_due_turn(state_->now())) {
    // The recording of a served run has one seed for all its latencies.
    state_->decisions.take_turn(state_->system->is_served() ? 0 : *seed);
    simulator_->enable_fault_points();
  } else if (const std::optional<Fault> fault = state_->nemesis.take_due()) {
    faults_->inject(*fault);
  } else {
    heal();
  }
  set_alarm();
}

void Phases::on_checkpoint() {
  const std::optional<std::uint64_t> limit = state_->system->event_limit();
  pulse();
  if (has_ended()) {
    return;
  }
  if (branch_ && simulator_->events() >= branch_->after_events) {
    take_branch(*branch_);
    branch_.reset();
  }
  if (deadline_.has_passed()) {
    end(Ending::abandoned);
  } else if (limit && simulator_->events() >= *limit) {
    cut_off();
  } else if (!limit && simulator_->events() - phase_began_ >= patience_events_) {
    on_patience_spent();
  } else if (!limit && !has_work_ && !simulator_->claims().claims().empty()) {
    move_on_without_work();
  }
  advance();
  look_for_idleness();
  if (!has_ended()) {
    const std::uint64_t next = ((simulator_->events() / events_between_checkpoints) + 1) * events_between_checkpoints;
    checkpoint_ =
        std::min({limit.value_or(phase_began_ + patience_events_), next, simulator_->idleness().next_look(),
                  branch_ ? branch_->after_events : next, early_end_ > simulator_->events() ? early_end_ : next});
  }
}

void Phases::take_branch(const Branch& branch) {
  constexpr std::uint32_t shortest_pause = 8;  // Magnitudes: from a quarter of a millisecond to 8 s.
  constexpr std::uint32_t longest_pause = 22;
  simulator_->wake();
  if (branch.settings != nullptr) {
    simulator_->take_settings_of(*branch.settings);
  }
  if (!branch.seed) {
    return;
  }
  state_->decisions.draw_from(*branch.seed);
  heal();
  Random random(*branch.seed, hash_text("branch"));
  if (const std::vector<ActorId> nodes = state_->system->fallible_nodes(); !nodes.empty() && !random.one_in(3)) {
    faults_->inject({.kind = FaultKind::pause,
                     .nodes = {random.pick(nodes)},
                     .lasts = random.any_magnitude(shortest_pause, longest_pause),
                     .from_timeline = true});
  }
}

void Phases::move_on_without_work() {
  const std::uint64_t events = simulator_->events() - phase_began_;
  if (!state_->is_healed() && events >= events_with_faults && !state_->nemesis.awaits_a_given_fault()) {
    heal();
    record_healing_after_now();
  } else if (state_->is_healed() && events >= events_after_faults && !is_last_wait_) {
    begin_last_wait();
  } else if (simulator_->events() >= early_end_ && simulator_->claims().owed() == 0) {
    end(Ending::finished);
  }
}

void Phases::on_patience_spent() {
  if (state_->is_healed()) {
    give_up(fmt::format("{} events after faults stopped", patience_events_));
    return;
  }
  // To heal now would drop a fault that the user asked for. The wait goes on as long as time does.
  const bool has_whole_patience = patience_events_ == state_->system->patience().events;
  if (has_whole_patience && state_->nemesis.awaits_a_given_fault() && waited_until_ < state_->now()) {
    waited_until_ = state_->now();
    phase_began_ = simulator_->events();
    return;
  }
  heal();
  record_healing_after_now();
}

void Phases::heal() {
  if (state_->is_healed()) {
    return;
  }
  simulator_->wake();
  state_->phase = Phase::healing;
  if (state_->recording != nullptr) {
    state_->recording->heal_at = state_->now();
  }
  if (const std::optional<std::uint32_t> span = state_->nemesis.span_of_turn(); span && *span < events_after_faults) {
    early_end_ = simulator_->events() + (*span / 2);
  }
  state_->nemesis.stop();
  state_->decisions.on_healed();
  simulator_->disable_fault_points();
  state_->trace(TraceEvent::Kind::note, {}, faults_stop);
  if (state_->tracer != nullptr && !state_->tracer->follows_healing()) {
    state_->tracer = nullptr;
  }
  if (!waits_for_outside_) {
    begin_patience();
  }
  faults_->heal();
  set_alarm();
  checkpoint_ = 0;
}

void Phases::begin_patience() {
  waits_for_outside_ = false;
  phase_began_ = simulator_->events();
  simulator_->claims().begin_waiting();
  if (const System& system = *state_->system; state_->is_healed() && !system.event_limit()) {
    patience_ends_ = state_->now() + system.patience().time;
    set_alarm();
  }
}

void Phases::on_work_finished() {
  state_->nemesis.on_work_finished(state_->now());
  set_alarm();
  checkpoint_ = 0;  // The next phase begins between steps.
}

void Phases::begin_last_wait() {
  is_last_wait_ = true;
  begin_patience();
  checkpoint_ = 0;
}

void Phases::cut_off() {
  const ClaimJudge& judge = simulator_->claims();
  const bool awaits_a_claim = (judge.awaited() | judge.never_met()) != 0;
  end((has_work_ && !is_work_done_) || awaits_a_claim ? Ending::unfinished : Ending::finished);
}

void Phases::advance() {
  if (is_last_wait_ && simulator_->claims().awaited() == 0) {
    end(Ending::finished);
  }
  if (has_ended() || !has_work_ || is_work_done_ || !state_->is_healed() || !nodes_->are_all_finished()) {
    return;
  }
  if (state_->phase == Phase::healing) {
    state_->phase = Phase::read_back;
    state_->trace(TraceEvent::Kind::note, {}, "the work is done; reading back");
    simulator_->begin_read_back();
  }
  if (nodes_->are_all_finished() && !has_ended()) {
    is_work_done_ = true;
    simulator_->claims().owed() != 0 ? begin_last_wait() : end(Ending::finished);
    simulator_->observe(ValueView::of(RunFinished{}));
  }
}

void Phases::give_up(std::string_view when) {
  const System& system = *state_->system;
  const ClaimJudge& judge = simulator_->claims();
  const bool has_work_left = has_work_ && !is_work_done_;
  if (has_work_left && system.checks_progress()) {
    std::vector<std::string_view> late;
    for (const ActorId id : system.ids()) {
      if (nodes_->actor(id).is_unfinished) {
        late.emplace_back(system.name(id));
        state_->trace(TraceEvent::Kind::waiting, id, "");
      }
    }
    const std::string_view what = state_->phase == Phase::read_back ? "read-back" : "work";
    simulator_->violate(
        {.property = std::string(progress_property),
         .sentence = fmt::format("The {} of {} was still unfinished {}.", what, fmt::join(late, ", "), when),
         .rule = std::string(what)});
  } else if (judge.awaited() != 0) {
    for (const ActorId id : system.ids()) {
      state_->trace(TraceEvent::Kind::waiting, id, "");
    }
    simulator_->violate(judge.claims().unmet(judge.awaited(), fmt::format(", {}", when)));
  } else if (judge.owed() != 0 && !is_last_wait_ && !has_work_left) {
    begin_last_wait();
    return;
  }
  cut_off();
}

void Phases::end(Ending ending) {
  if (has_ended()) {
    return;
  }
  ending_ = ending;
  checkpoint_ = 0;
  if (!state_->is_healed()) {
    record_healing_after_now();
  }
}

// A script heals before the events of its instant, and this instant's have already run.
void Phases::record_healing_after_now() {
  if (state_->recording != nullptr) {
    state_->recording->heal_at = state_->now() + Duration{1};
  }
}

}  // namespace weir::detail
