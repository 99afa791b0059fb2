#include "runner.hpp"

#include <csignal>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>

namespace weir::tools {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds restart_pause{200};
constexpr milliseconds time_to_terminate{3000};
// Another client may be using the port of a program that has ended.
constexpr milliseconds last_silence{1000};
constexpr milliseconds time_to_be_read{30'000};
constexpr std::uint32_t tries_to_connect = 3;
/// A consumer may print a whole record, with its token at the far end.
constexpr std::size_t longest_line_of_a_consumer = 64'000'000;
constexpr std::size_t feed_ahead_bytes = 65'536;
/// Beyond this, a program's other lines are left out of the story.
constexpr std::size_t most_printed_bytes = 16'000'000;
constexpr std::size_t bytes_to_keep_a_line = 128;

}  // namespace

Runner::Runner(Plan plan, detail::LiveRun& run) : plan_(std::move(plan)), run_(&run) { start(); }

void Runner::start() {
  try {
    process_ =
        plan_.start(is(Program::Role::consumer) ? longest_line_of_a_consumer : host::Process::usual_longest_line);
  } catch (const InputError& error) {
    detail::refuse(plan_.name, error.what());
  }
  life_ = {.incarnation = run_->incarnation(plan_.node),
           .began_in_calm = have_faults_stopped_,
           .sayings = SayingReader(plan_.tokens.producers())};
  ++lives_;
  tell(detail::Started{});
}

Duration Runner::next_due() const {
  const Duration due = process_ ? life_.kill_at.value_or(Duration::max()) : start_at_;
  return due > run_->now() ? due : Duration::max();
}

void Runner::await_end() {
  life_.kill_at =
      run_->now() + (have_faults_stopped_ ? plan_.time_to_end.value_or(time_to_terminate) : time_to_terminate);
}

void Runner::on_output(ValueView output) {
  if (const auto* const done = output.get_if<detail::Done>(); done != nullptr && done->program == plan_.node) {
    is_done_ = true;
  } else if (const auto* const fed = output.get_if<detail::Feed>();
             fed != nullptr && fed->records.stream.owner == plan_.node) {
    life_.unfed.push_back(fed->records);
  } else if (const auto* const end = output.get_if<detail::EndInput>(); end != nullptr && end->program == plan_.node) {
    life_.input_ends = true;
    input_ended_ = input_ended_.value_or(run_->now());
  } else if (const auto* const terminate = output.get_if<detail::Terminate>();
             terminate != nullptr && terminate->program == plan_.node && process_ && !life_.is_being_stopped) {
    life_.is_being_stopped = true;
    life_.is_ending_for_good = have_faults_stopped_;
    await_end();
    process_->signal(SIGTERM);
    process_->signal(SIGCONT);
  }
}

void Runner::feed() {
  if (!process_) {
    return;
  }
  process_->send_input();
  while (!life_.unfed.empty() && process_->unwritten() == 0) {
    std::string lines;
    for (Records& next = life_.unfed.front(); next.count > 0 && lines.size() < feed_ahead_bytes;
         ++next.first, --next.count) {
      lines += detail::token_line(next.stream.number, next.first) + '\n';
    }
    if (life_.unfed.front().count == 0) {
      life_.unfed.pop_front();
    }
    process_->write(lines);
  }
  if (life_.unfed.empty() && life_.input_ends) {
    process_->end_input();
  }
}

void Runner::hear_text(std::string line) {
  plan_.on_line(line);
  if (detail::trim(line).empty()) {
    return;
  }
  last_line_ = line;
  printed_bytes_ += line.size() + bytes_to_keep_a_line;
  if (printed_bytes_ <= most_printed_bytes) {
    tell(detail::Printed{std::move(line)});
  }
}

// A kill can cut `weir-0-17` to `weir-0-1`.
bool Runner::is_meant_for_weir(const host::Process::Line& line) const {
  const std::optional<host::Process::Ending>& ending = process_->ending();
  return line.is_of_standard_output && (line.is_whole || !ending || ending->signal == 0);
}

void Runner::hear_effects() {
  std::vector<detail::Consumed::Run> runs;
  const auto tell_runs = [&] {
    if (!runs.empty()) {
      tell(detail::Consumed{std::exchange(runs, {})});
    }
  };
  for (const host::Process::Line& line : process_->take_lines()) {
    const std::span<const Records> records =
        plan_.tokens.find(is_meant_for_weir(line) ? without_colours(line.text) : "");
    effects_ += records.size();
    for (const auto& [stream, first, count] : records) {
      // A consumer that empties its buffer when it is asked to end has time for all of it.
      if (processed_.insert_one({stream, first}) && life_.kill_at && have_faults_stopped_) {
        await_end();
      }
      if (!runs.empty() && runs.back().rank == stream.number && runs.back().first + runs.back().count == first) {
        ++runs.back().count;
      } else {
        runs.push_back({stream.number, first});
      }
    }
    if (records.empty()) {
      tell_runs();
      hear_text(line.text.substr(0, host::Process::usual_longest_line));
    }
  }
  tell_runs();
}

void Runner::hear_lines() {
  std::optional<Saying> held;
  const auto tell_held = [&] {
    if (held && !held->is_ok) {
      given_up_.insert(held->records.first, held->records.end());
    }
    if (held) {
      tell(held->is_ok ? Value(detail::SaidOk{held->records}) : Value(detail::SaidFailed{held->records}));
    }
  };
  for (host::Process::Line& line : process_->take_lines()) {
    const std::optional<Saying> saying =
        is(Program::Role::producer) && is_meant_for_weir(line) ? life_.sayings.read(line.text) : std::nullopt;
    if (saying && held && saying->is_ok == held->is_ok &&
        saying->records == Records{held->records.stream, held->records.end()}) {
      ++held->records.count;
      continue;
    }
    tell_held();
    held = saying;
    if (!saying) {
      hear_text(std::move(line.text));
    }
  }
  tell_held();
}

std::uint64_t Runner::records_given_up() const {
  std::uint64_t count = given_up_.prefix;
  for (const auto& [first, end] : given_up_.islands) {
    count += end - first;
  }
  return count;
}

bool Runner::has_crashed() const {
  return !run_->is_up(plan_.node) || run_->incarnation(plan_.node) != life_.incarnation;
}

bool Runner::is_as_its_node() const {
  return life_.is_being_stopped || (!has_crashed() && life_.is_paused == run_->is_paused(plan_.node));
}

void Runner::follow_node() {
  if (life_.is_being_stopped ? life_.kill_at && run_->now() >= *life_.kill_at : has_crashed()) {
    life_.is_being_stopped = true;
    life_.kill_at.reset();
    if (life_.is_ending_for_good && plan_.time_to_end) {
      report_hung("had not ended " + detail::duration_text(*plan_.time_to_end) + " after SIGTERM");
    }
    process_->signal(SIGKILL);
  } else if (!life_.is_being_stopped && life_.is_paused != run_->is_paused(plan_.node)) {
    life_.is_paused = !life_.is_paused;
    process_->signal(life_.is_paused ? SIGSTOP : SIGCONT);
  }
}

void Runner::bury(host::Process::Ending ending, bool has_open_sockets) {
  // What it sent last may not have been read yet, and must not be taken for its next life's.
  const Duration ended_at = life_.ended_at.value_or(run_->now());
  life_.ended_at = ended_at;
  const Duration read_until =
      std::min(std::max(ended_at, last_heard_.value_or(ended_at)) + last_silence, ended_at + time_to_be_read);
  if ((!last_heard_ && run_->now() < ended_at + restart_pause) || (has_open_sockets && run_->now() < read_until)) {
    return;
  }
  process_.reset();
  const bool has_failed = !life_.is_being_stopped && (ending.status != 0 || ending.signal != 0);
  failures_ += has_failed ? 1 : 0;
  if (!last_heard_ && !life_.is_being_stopped && (ending.status == 0 || failures_ == tries_to_connect)) {
    gave_up_ = ending;
    return;
  }
  const bool has_met_faults = run_->has_met_a_fault() && !life_.began_in_calm;
  if (!life_.is_being_stopped) {
    has_failed_unprovoked_ = has_failed && (has_failed_unprovoked_ || !has_met_faults);
  }
  start_at_ = ended_at + (has_failed ? restart_pause : Duration{});
  tell(detail::Exited{static_cast<std::uint8_t>(ending.status), static_cast<std::uint8_t>(ending.signal),
                      life_.is_being_stopped, has_met_faults});
}

void Runner::follow(bool has_open_sockets) {
  if (!process_) {
    if (!is_done_ && !gave_up_ && run_->is_up(plan_.node) && run_->now() >= start_at_) {
      start();
    }
    return;
  }
  is(Program::Role::consumer) ? hear_effects() : hear_lines();
  if (const std::optional<host::Process::Ending> ending = process_->ending()) {
    bury(*ending, has_open_sockets);
  } else {
    follow_node();
  }
}

}  // namespace weir::tools
