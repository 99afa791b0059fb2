#include "session.hpp"

#include <fmt/format.h>

#include <weir/detail/spelling.hpp>

namespace weir::tools {
namespace {

using namespace std::chrono_literals;

constexpr Duration longest_wait = 10ms;
/// If Weir itself is held up for longer, time stands still, or a program would be blamed for its silence.
constexpr Duration longest_turn = 1s;
constexpr Duration time_to_wind_down = 4s;
constexpr Duration time_to_drain = 1s;
constexpr Duration least_fault_time = 5s;
constexpr Duration fault_time_of_programs = 15s;
/// So that faults meet a producer's last flush too.
constexpr Duration fault_time_after_input = 500ms;

TokenFinder token_finder_of(const System& system, const detail::ProgramOptions& options) {
  std::vector<StreamId> producers;
  producers.reserve(options.token_streams());
  for (std::uint32_t rank = 0; rank < options.token_streams(); ++rank) {
    producers.push_back(detail::token_stream(system.find(fmt::format("producer-{}", rank)), rank));
  }
  return {std::move(producers), options.records};
}

}  // namespace

Session::Session(const ServeRequest& request, const Experiment& experiment, const Setup& setup, std::uint64_t seed,
                 Site& site)
    : request_(&request),
      site_(&site),
      earlier_seeds_(seed - request.seed.value_or(1)),
      options_(setup.read<detail::ProgramOptions>()),
      system_(experiment.build(setup)),
      gateway_(system_.find(detail::gateway_name)),
      workload_(system_.find(detail::workload_name)),
      awaited_producer_(options_.has_modelled_producer() ? system_.find("producer-0") : ActorId{}),
      run_(system_, experiment.rules(), seed),
      identities_({token_finder_of(system_, options_), options_.producers, site.wire().has_consumers,
                   std::string(site.wire().topic), experiment.scenario().id_field.value_or(Sourced{}).text,
                   request.table_out.has_value()},
                  folder_.path()),
      sockets_(site.certificate(), site.descriptors_needed()),
      wire_(site.wire().make(*this, setup, system_)) {
  if (const std::optional<std::filesystem::path>& file = request.table_out) {
    std::error_code ignored;
    std::filesystem::create_directories(file->parent_path(), ignored);
    table_.open(*file, std::ios::binary);
    publish({});
  }
  site.assign(0, system_.find(detail::outsider_name));
  start_programs();
}

void Session::start_programs() {
  for (const Guest& guest : site_->guests()) {
    const ActorId node = system_.find(guest.name);
    site_->assign(runners_.size(), node);
    std::filesystem::create_directory(folder_.path() / guest.name);
    Runner::Plan plan{guest.name,
                      node,
                      workload_,
                      site_->command_of(runners_.size(), folder_.path() / guest.name),
                      token_finder_of(system_, options_),
                      guest.program->role};
    if (request_->output.verbose) {
      plan.on_line = [this, &guest](std::string_view line) {
        request_->search.notices.warn(guest.name + ": " + site_->secrets().excerpt_of(std::string(line)));
      };
    }
    runners_.emplace_back(std::move(plan), run_);
  }
}

void Session::tell_gateway(ActorId program, Value input) {
  first_connection_ = first_connection_.value_or(run_.now());
  for (Runner& runner : runners_) {
    if (runner.plan().node == program) {
      runner.on_heard();
    }
  }
  run_.tell(gateway_, program, std::move(input));
}

bool Session::has_room_for(std::size_t rows) {
  if (rows_taken_ + rows > options_.max_records) {
    note_trouble(fmt::format("the server refused records beyond its limit of {}; --set max_records=N raises it",
                             grouped(options_.max_records)));
    return false;
  }
  rows_taken_ += rows;
  return true;
}

std::uint64_t Session::records_sent() {
  return identities_.rows().size() + (options_.has_modelled_producer() && !awaited_producer_ ? options_.records : 0);
}

void Session::publish(const detail::Queryable& rows) {
  if (const std::optional<std::filesystem::path>& file = request_->table_out) {
    identities_.rows().copy(rows.first_row, rows.rows, table_);
    if (!table_.flush()) {
      detail::refuse(file->string(), "cannot be written");
    }
  }
}

void Session::carry_out_outputs() {
  for (const Value& output : run_.take_outputs()) {
    if (const auto* const rows = output.get_if<detail::Queryable>()) {
      publish(*rows);
    } else if (const auto* const done = output.get_if<detail::Done>();
               done != nullptr && done->program == awaited_producer_) {
      awaited_producer_ = {};
    }
    for (Runner& runner : runners_) {
      runner.on_output(output.view());
    }
    wire_->on_output(output.view());
  }
}

void Session::take_turn() {
  carry_out_outputs();
  sockets_.flush();
  host::Poller poller;
  for (Runner& runner : runners_) {
    runner.watch(poller);
  }
  sockets_.watch(poller, site_->listeners(), *wire_);
  const auto since_last_turn = [&] { return std::chrono::floor<Duration>(Clock::now() - last_turn_); };
  const Duration until_due = std::min(run_.next_due() - run_.now(), longest_wait) + 1us;
  poller.wait(std::max(until_due - since_last_turn(), Duration{}));

  const Duration passed = since_last_turn();
  last_turn_ += passed;
  // A turn ends at a fault, or a short pause could come and go without the process having felt it.
  const Duration owed = std::min(passed, longest_turn);
  const Duration step = std::min(owed, run_.next_fault() - run_.now());
  last_turn_ -= owed - step;
  run_.advance_to(run_.now() + step);
  carry_out_outputs();
  poller.run_actions();
  for (Runner& runner : runners_) {
    runner.follow(sockets_.has_open(runner.plan().node));
  }
  carry_out_outputs();
}

void Session::take_turns_while(const std::function<bool()>& goes_on, Duration at_most) {
  for (const Duration end = run_.now() + at_most; !run_.has_ended() && run_.now() < end && goes_on();) {
    take_turn();
  }
}

std::optional<Duration> Session::fault_time() const {
  if (options_.fault_time || runners_.empty()) {
    return options_.fault_time;
  }
  Duration time = least_fault_time;
  if (options_.token_streams() > 0) {
    time = std::max(time, (options_.record_interval * options_.records) + fault_time_after_input);
  }
  if (options_.programs > 0) {
    // The rest of the time shows whether the program gets back on its feet.
    const bool lasts_until_time = request_->search.time && request_->seeds.value_or(1) == 1;
    time = std::max(options_.token_streams() > 0 ? time : Duration{},
                    lasts_until_time ? *request_->search.time * 3 / 4 : fault_time_of_programs);
  }
  for (const Incident& incident : system_.timeline()) {
    time = std::max(time, incident.fault.at + incident.jitter + incident.fault.lasts);
  }
  return time;
}

void Session::pace_faults() {
  const std::optional<Duration> time = fault_time();
  if (!time || !first_connection_) {
    return;
  }
  // A producer that is started again is fed again, which would mend whatever its last life had lost.
  if (run_.now() >= *first_connection_ + (*time / 2)) {
    run_.spare_programs();
  }
  if (run_.now() >= *first_connection_ + *time) {
    stop_faults();
  }
}

void Session::stop_faults() {
  if (!faults_stopped_) {
    faults_stopped_ = run_.now();
    run_.stop_faults();
    run_.tell(workload_, {}, detail::FaultsStopped{});
    std::ranges::for_each(runners_, &Runner::on_faults_stopped);
  }
}

bool Session::are_all_done() const { return !awaited_producer_ && std::ranges::all_of(runners_, &Runner::is_done); }

// A service never ends by itself, and would leave no time for the other seeds. It has its faults in any case, and a
// third as long again to get back on its feet.
bool Session::has_had_its_share() const {
  const SearchOptions& search = request_->search;
  const std::uint64_t seeds = request_->seeds.value_or(1);
  if (!search.time || earlier_seeds_ + 1 >= seeds || !faults_stopped_ || !first_connection_) {
    return false;
  }
  const auto can_be_stopped = [](const Runner& one) {
    return one.is_done() || (one.is(Program::Role::program) && one.last_heard());
  };
  const double share = static_cast<double>(earlier_seeds_ + 1) / static_cast<double>(seeds);
  return Clock::now() - search.began >= *search.time * share && std::ranges::all_of(runners_, can_be_stopped) &&
         run_.now() >= *faults_stopped_ + ((*faults_stopped_ - *first_connection_) / 3) && !awaited_producer_;
}

void Session::wind_down() {
  const bool have_all_connected =
      std::ranges::all_of(runners_, [](const Runner& one) { return one.last_heard().has_value(); });
  run_.tell(workload_, {}, detail::WindDown{});
  const auto can_end = [](const Runner& one) { return !one.is_done() && !one.gave_up(); };
  take_turns_while(
      [&] { return why_inconclusive_.empty() && (awaited_producer_ || std::ranges::any_of(runners_, can_end)); },
      have_all_connected ? time_to_wind_down : time_to_drain);
}

RunResult Session::run() {
  const Deadline deadline = request_->search.deadline();
  take_turns_while([&] {
    pace_faults();
    look_for_trouble();
    return why_inconclusive_.empty() && (runners_.empty() || !are_all_done()) && !deadline.has_passed() &&
           !has_had_its_share();
  });
  const Duration stopped_at = run_.now();
  stop_faults();
  if (why_inconclusive_.empty() && !are_all_done()) {
    wind_down();
  }
  const auto has_failed = [](const Runner& one) { return one.gave_up() || one.has_failed_unprovoked(); };
  const bool was_sound = why_inconclusive_.empty() && !run_.has_ended() && std::ranges::none_of(runners_, has_failed);
  look_for_unfinished_work();
  if (was_sound && !why_inconclusive_.empty() && deadline.has_passed() && !deadline.is_interrupted()) {
    cut_off_after_ = stopped_at;
  }
  std::ranges::for_each(runners_, &Runner::kill);
  take_turns_while([&] { return !runners_.empty() && !sockets_.are_all_closed(); }, time_to_drain);
  sockets_.flush();
  run_.tell(workload_, {}, detail::OutsideEnded{});
  run_.tell(gateway_, {}, detail::OutsideEnded{});
  RunResult result = run_.finish();
  carry_out_outputs();
  if (result.violation && is_unfounded(*result.violation)) {
    result.violation.reset();
  }
  return result;
}

}  // namespace weir::tools
