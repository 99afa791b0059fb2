#include "session.hpp"

#include <fmt/format.h>

#include <weir/detail/spelling.hpp>

namespace weir::tools {
namespace {

using namespace std::chrono_literals;

constexpr Duration time_to_drain = 1s;
constexpr Duration least_fault_time = 5s;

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

Session::Session(Plan plan, Site& site)
    : plan_(std::move(plan)),
      site_(&site),
      options_(plan_.setup.read<detail::ProgramOptions>()),
      system_(plan_.experiment->build(plan_.setup)),
      gateway_(system_.find(detail::gateway_name)),
      workload_(system_.find(detail::workload_name)),
      awaited_producer_(options_.has_modelled_producer() ? system_.find("producer-0") : ActorId{}),
      run_(system_, plan_.experiment->rules(),
           {.seed = plan_.seed, .turns = plan_.turns, .script = plan_.script, .tracer = plan_.tracer}),
      identities_({token_finder_of(system_, options_), options_.producers, site.wire().has_consumers,
                   std::string(site.wire().topic), plan_.experiment->scenario().id_field.value_or(Sourced{}).text,
                   plan_.table_out.has_value()},
                  plan_.folder),
      sockets_(plan_.certificate, plan_.descriptors_needed),
      wire_(site.wire().make(*this, plan_.setup, system_)) {
  if (const std::optional<std::filesystem::path>& file = plan_.table_out) {
    std::error_code ignored;
    std::filesystem::create_directories(file->parent_path(), ignored);
    table_.open(*file, std::ios::binary);
    publish({});
  }
}

std::filesystem::path Session::folder_of(const Guest& guest) const {
  std::filesystem::create_directory(plan_.folder / guest.name);
  return plan_.folder / guest.name;
}

void Session::start_program(const Guest& guest, Runner::Plan plan) {
  plan.name = guest.name;
  plan.node = system_.find(guest.name);
  plan.workload = workload_;
  plan.tokens = token_finder_of(system_, options_);
  plan.role = guest.program->role;
  runners_.emplace_back(std::move(plan), run_);
}

StoredRun Session::take_stored(const std::optional<Violation>& violation) {
  const Secrets& secrets = site_->secrets();
  const auto inputs = std::make_shared<Recording>(std::move(run_.recording()));
  for (OutsideInput& one : *inputs) {
    if (const auto* const printed = one.input.get_if<detail::Printed>()) {
      one.input = detail::Printed{secrets.excerpt_of(printed->line)};
    }
  }
  StoredRun stored{plan_.experiment->pin(plan_.setup), violation,
                   TimedRun{.seed = plan_.seed, .script = run_.script(), .inputs = inputs}};
  for (Program& program : stored.scenario.programs) {
    for (std::string& word : program.command) {
      word = secrets.hidden_in_command(word);
    }
  }
  stored.record = violation && violation->records ? secrets.excerpt_of(identities_.label_of(*violation->records)) : "";
  return stored;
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

void Session::publish(const detail::Queryable& rows) {
  if (const std::optional<std::filesystem::path>& file = plan_.table_out) {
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
  std::ranges::for_each(runners_, &Runner::feed);
  pass_time();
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
    time = std::max(options_.token_streams() > 0 ? time : Duration{}, fault_time_of_programs());
  }
  for (const Incident& incident : system_.timeline()) {
    time = std::max(time, incident.fault.at + incident.jitter + incident.fault.lasts);
  }
  return time;
}

void Session::pace_faults() {
  if (plan_.script != nullptr && run_.now() + Duration{1} >= plan_.script->heal_at) {
    stop_faults();
  }
  const std::optional<Duration> time = fault_time();
  if (!time || !first_connection_ || faults_stopped_ || plan_.script != nullptr) {
    return;
  }
  // A producer that is started again is fed again, which would mend whatever its last life had lost.
  if (run_.now() >= *first_connection_ + (*time / 2)) {
    run_.spare_programs();
  }
  if (run_.now() >= *first_connection_ + *time && ends_faults()) {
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

void Session::wind_down() {
  const bool have_all_connected =
      std::ranges::all_of(runners_, [](const Runner& one) { return one.last_heard().has_value(); });
  run_.tell(workload_, {}, detail::WindDown{});
  const auto can_end = [](const Runner& one) { return !one.is_done() && !one.gave_up(); };
  take_turns_while(
      [&] { return why_inconclusive_.empty() && (awaited_producer_ || std::ranges::any_of(runners_, can_end)); },
      have_all_connected ? time_to_wind_down() : time_to_drain);
}

RunResult Session::run() {
  take_turns_while([&] {
    pace_faults();
    look_for_trouble();
    return why_inconclusive_.empty() && (runners_.empty() || !are_all_done()) && !is_time_up();
  });

  stop_faults();
  if (why_inconclusive_.empty() && !are_all_done()) {
    wind_down();
  }
  const auto has_failed = [](const Runner& one) { return one.gave_up() || one.has_failed_unprovoked(); };
  const bool was_sound = why_inconclusive_.empty() && !run_.has_ended() && std::ranges::none_of(runners_, has_failed);
  look_for_unfinished_work();
  on_stopped(was_sound);
  std::ranges::for_each(runners_, &Runner::kill);
  take_turns_while([&] { return !runners_.empty() && !sockets_.are_all_closed(); }, time_to_drain);
  sockets_.flush();
  run_.tell(workload_, {}, detail::OutsideEnded{});
  run_.tell(gateway_, {}, detail::OutsideEnded{});
  RunResult result = run_.finish();
  carry_out_outputs();
  conclude(result);
  return result;
}

}  // namespace weir::tools
