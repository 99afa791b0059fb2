#include "traced_session.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <weir/detail/activity.hpp>
#include <weir/errors.hpp>
#include <weir/trace/replayer.hpp>

namespace weir::tools {
namespace {

/// Whatever no timer of its own brings about is looked at on this grid.
constexpr Duration longest_step = std::chrono::milliseconds(50);
constexpr Duration longest_idle_step = std::chrono::minutes(1);
constexpr std::int64_t percent = 100;
constexpr std::size_t most_inputs_in_a_long_fault = 30'000;

host::TracedProcess* traced(const Runner& runner) { return static_cast<host::TracedProcess*>(runner.process()); }

// What one run left on disk would make the next go differently. Java's second compiler would take half of a run's time.
void fit_for_tracing(host::Command& command, const std::filesystem::path& folder) {
  const char* const of_java = std::getenv("JAVA_TOOL_OPTIONS");  // NOLINT(concurrency-mt-unsafe): Weir sets none
  std::filesystem::create_directory(folder);
  command.variables["TMPDIR"] = folder;
  command.variables["PYTHONDONTWRITEBYTECODE"] = "1";
  command.variables["JAVA_TOOL_OPTIONS"] =
      fmt::format("-XX:-UsePerfData -XX:TieredStopAtLevel=1 '-Djava.io.tmpdir={}' {}", folder.string(),
                  of_java != nullptr ? of_java : "");
}

}  // namespace

TracedSession::TracedSession(const Experiment& experiment, Setup setup, Site& site, Options options)
    : Session({.experiment = &experiment,
               .setup = std::move(setup),
               .seed = options.seed,
               .script = options.script,
               .folder = options.folder,
               .turns = options.turns,
               .tracer = options.tracer},
              site),
      own_(std::move(options)),
      clocks_(site.guests().size(), ProgramClock{{.speed_percent = percent}}) {
  for (std::uint32_t server = 0; server < site.servers(); ++server) {
    hosts_.push_back(fmt::format("{}-{}", site.wire().host, server));
  }
  for (const Guest& guest : site.guests()) {
    add_program(guest);
  }
}

void TracedSession::add_program(const Guest& guest) {
  const auto accept = [this, node = system_.find(guest.name)](host::Descriptor socket, std::uint32_t server,
                                                              std::function<void()> on_reset) {
    sockets_.adopt(std::move(socket), node, server, std::move(on_reset), *wire_);
  };
  host::TracedProcess::Plan next{.name = guest.name,
                                 .command = site_->command_of(guest, endpoint_of({}, 0), folder_of(guest)),
                                 .seed = plan_.seed ^ detail::hash_text(guest.name),
                                 .cluster = {hosts_, site_->wire().port, accept},
                                 .deadline = own_.deadline,
                                 .stall = own_.stall,
                                 .memory_bytes = std::uint64_t{options_.program_megabytes} << 20U,
                                 .log = own_.log};
  fit_for_tracing(next.command, plan_.folder / (guest.name + "-tmp"));
  const auto start = [next](std::size_t longest_line) mutable {
    next.longest_line = longest_line;
    next.seed = detail::scramble(next.seed);
    return host::TracedProcess::start(next);
  };
  start_program(guest, {.start = start, .time_to_end = options_.patience});
}

Duration TracedSession::next_due() const {
  const Duration now = run_.now();
  const bool is_deserted = run_.is_idle() && std::ranges::none_of(runners_, &Runner::process);
  const Duration step = is_deserted ? longest_idle_step : longest_step;
  Duration due = std::min((now / step + 1) * step, run_.next_fault());
  // The events of an instant come after its inputs.
  due = std::min(due - Duration{1}, run_.next_due()) + Duration{1};
  if (plan_.script != nullptr && !faults_stopped_) {
    due = std::min(due, plan_.script->heal_at - Duration{1});
  }
  for (auto clock = clocks_.begin(); const Runner& runner : runners_) {
    due = std::min(due, runner.next_due());
    if (const Duration own = runner.process() != nullptr ? traced(runner)->next_due() : Duration::max();
        own != Duration::max()) {
      const Duration wait = std::min(own - clock->reading.monotonic, 4 * longest_step);
      due =
          std::min(due, now + ((wait * percent + Duration{clock->node.speed_percent - 1}) / clock->node.speed_percent));
    }
    ++clock;
  }
  return has_sockets_to_read_ ? now : std::max(due, now);
}

// Healing puts a node's clock right. That would be a jump back, which holds timers up when faults should be over.
void TracedSession::read_clock(ProgramClock& clock, ActorId node) {
  constexpr Duration rounding{2};
  const detail::LiveRun::Clock now = run_.clock_of(node);
  const Duration passed = now.reading - clock.node.reading;
  const Duration expected = (run_.now() - clock.read_at) * clock.node.speed_percent / percent;
  const bool has_jumped = std::chrono::abs(passed - expected) > rounding;
  clock.reading.monotonic += has_jumped ? expected : passed;
  clock.reading.jumped += has_jumped && !faults_stopped_ ? passed - expected : Duration{};
  clock.node = now;
  clock.read_at = run_.now();
}

void TracedSession::hear(Runner& runner, const host::TracedProcess::Remark& remark) {
  using Kind = host::TracedProcess::Remark::Kind;
  const std::string clause = site_->secrets().excerpt_of(runner.plan().name + " " + remark.text);
  if (remark.kind == Kind::spin) {
    runner.report_hung(remark.text);
  } else if (remark.kind == Kind::refusal) {
    is_weir_to_blame_ = is_weir_to_blame_ || !run_.has_ended();
    note_trouble(clause);
  } else {
    tally_.add_remark(clause + ".");
    unknown_call_ = remark.kind == Kind::unknown_call ? clause : unknown_call_;
  }
}

void TracedSession::run_program(Runner& runner, ProgramClock& clock) {
  host::TracedProcess& process = *traced(runner);
  // A fault of this instant comes first.
  if (process.next_due() <= clock.reading.monotonic && runner.is_as_its_node()) {
    const std::uint64_t before = process.calls();
    process.run(clock.reading);
    tally_.calls += process.calls() - before;
    for (const host::TracedProcess::Remark& remark : process.take_remarks()) {
      hear(runner, remark);
    }
  }
  has_sockets_to_read_ = process.take_activity() || has_sockets_to_read_;
}

void TracedSession::wake_programs() {
  for (const Runner& runner : runners_) {
    if (runner.process() != nullptr) {
      traced(runner)->wake();
    }
  }
}

void TracedSession::take_in_sockets() {
  host::Poller poller;
  sockets_.watch(poller, {}, *wire_);
  has_sockets_to_read_ = poller.wait({});
  if (has_sockets_to_read_) {
    poller.run_actions();
    wake_programs();
  }
}

void TracedSession::stop_if_due() {
  if (own_.stop && run_.now() >= own_.stop->at) {
    const auto runner =
        std::ranges::find(runners_, own_.stop->program, [](const Runner& one) { return one.plan().name; });
    if (runner == runners_.end() || runner->process() == nullptr || runner->process()->ending()) {
      throw InputError(fmt::format("--break-at: {} is not running at that step", own_.stop->program));
    }
    own_.stop->take_over(traced(*runner)->hand_over());
  }
}

void TracedSession::pass_time() {
  detail::pulse();
  if (own_.deadline.has_passed()) {
    throw Stopped();
  }
  if (sockets_.flush()) {
    wake_programs();
  }
  has_sockets_to_read_ = sockets_.take_unmuted() || has_sockets_to_read_;
  run_.advance_to(next_due());
  carry_out_outputs();
  for (auto clock = clocks_.begin(); Runner & runner : runners_) {
    read_clock(*clock, runner.plan().node);
    if (runner.process() != nullptr) {
      run_program(runner, *clock);
    }
    ++clock;
  }
  if (has_sockets_to_read_) {
    take_in_sockets();
  }
  stop_if_due();
}

// A long fault is there to outlast a client's timeout, so it is not cut short. But minutes of a client that retries
// without a pause would take an hour, and show nothing new.
bool TracedSession::ends_faults() {
  if (!faults_end_) {
    faults_end_ = run_.let_faults_run_out();
    inputs_before_ = run_.recording().size();
  }
  if (run_.recording().size() - inputs_before_ > most_inputs_in_a_long_fault) {
    tally_.add_remark(fmt::format(
        "A long fault was ended early, since the programs had made {} requests, connections or lines of output in it.",
        grouped(most_inputs_in_a_long_fault)));
    return true;
  }
  return run_.now() >= *faults_end_;
}

bool TracedSession::is_time_up() const {
  const bool has_no_end =
      options_.programs > 0 && options_.consumers == 0 &&
      std::ranges::all_of(runners_, [](const Runner& one) { return one.is_done() || one.is(Program::Role::program); });
  return has_no_end && faults_stopped_ && run_.now() >= *faults_stopped_ + options_.program_time;
}

void TracedSession::on_stopped(bool /*was_sound*/) {
  for (const std::string& warning : site_->warnings()) {
    tally_.add_remark("Warning: " + warning);
  }
}

}  // namespace weir::tools
