#pragma once

#include <weir/detail/live_run.hpp>
#include <weir/detail/outside.hpp>
#include <weir/detail/record_set.hpp>
#include <weir/detail/scenario.hpp>
#include <weir/formats/notices.hpp>
#include <weir/host/process.hpp>

#include <weir/detail/record_bits.hpp>
#include "sayings.hpp"
#include "token_finder.hpp"

namespace weir::tools {

/// One real program through all its lives. It keeps the process as the program's node is: up, paused or down.
class Runner {
 public:
  struct Plan {
    std::string name;
    ActorId node;
    ActorId workload;
    /// Given the longest line to keep.
    std::function<std::unique_ptr<host::Process>(std::size_t)> start;
    TokenFinder tokens;
    Program::Role role = Program::Role::program;
    Notices::Listener on_line = [](std::string_view /*line*/) {};
    /// With this, one that takes longer over its last SIGTERM has hung. Without, it is soon killed and not blamed.
    std::optional<Duration> time_to_end;
  };

  /// Starts the program. Throws InputError.
  Runner(Plan plan, detail::LiveRun& run);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  /// Null between two lives.
  [[nodiscard]] host::Process* process() const { return process_.get(); }
  void feed();
  /// When `follow` has something to do although nothing has happened.
  [[nodiscard]] Duration next_due() const;
  void report_hung(std::string how) { tell(detail::Hung{std::move(how)}); }
  /// Tells the run what the process has done, and does to the process what the run has done to its node.
  void follow(bool has_open_sockets);
  void on_output(ValueView output);
  void on_heard() { last_heard_ = run_->now(); }
  void on_faults_stopped() { have_faults_stopped_ = true; }
  /// For good.
  void kill() {
    process_.reset();
    start_at_ = Duration::max();
  }

  [[nodiscard]] bool is(Program::Role role) const { return plan_.role == role; }
  /// False between a fault on its node and the `follow` that carries that out.
  [[nodiscard]] bool is_as_its_node() const;
  [[nodiscard]] bool is_done() const { return is_done_; }
  /// When it last did anything on the wire; never, if it has not connected.
  [[nodiscard]] std::optional<Duration> last_heard() const { return last_heard_; }
  /// Since when it has had all its input.
  [[nodiscard]] std::optional<Duration> input_ended() const { return input_ended_; }
  /// If it has ended for good without having connected.
  [[nodiscard]] const std::optional<host::Process::Ending>& gave_up() const { return gave_up_; }
  [[nodiscard]] const std::string& last_line() const { return last_line_; }
  [[nodiscard]] std::uint32_t lives() const { return lives_; }
  [[nodiscard]] std::uint32_t failures() const { return failures_; }
  /// It has failed with no fault to blame, and has not ended well since.
  [[nodiscard]] bool has_failed_unprovoked() const { return has_failed_unprovoked_; }
  [[nodiscard]] std::uint64_t records_given_up() const;
  [[nodiscard]] std::uint64_t effects() const { return effects_; }

 private:
  /// What begins afresh with each process.
  struct Life {
    std::uint16_t incarnation = 0;
    bool began_in_calm = false;
    bool is_paused = false;
    bool is_being_stopped = false;
    bool is_ending_for_good = false;
    bool input_ends = false;
    std::optional<Duration> kill_at;
    std::optional<Duration> ended_at;
    std::deque<Records> unfed;
    SayingReader sayings;
  };

  void start();
  void await_end();
  [[nodiscard]] bool is_meant_for_weir(const host::Process::Line& line) const;
  void hear_lines();
  void hear_effects();
  void hear_text(std::string line);
  [[nodiscard]] bool has_crashed() const;
  void follow_node();
  void bury(host::Process::Ending ending, bool has_open_sockets);
  void tell(Value input) { run_->tell(plan_.workload, plan_.node, std::move(input)); }

  Plan plan_;
  detail::LiveRun* run_;
  std::unique_ptr<host::Process> process_;
  Life life_;
  Duration start_at_{};
  std::optional<Duration> last_heard_;
  std::optional<Duration> input_ended_;
  std::optional<host::Process::Ending> gave_up_;
  detail::NumberSet given_up_;
  std::string last_line_;
  std::size_t printed_bytes_ = 0;
  std::uint64_t effects_ = 0;
  detail::RecordBits processed_;
  std::uint32_t lives_ = 0;
  std::uint32_t failures_ = 0;
  bool have_faults_stopped_ = false;
  bool has_failed_unprovoked_ = false;
  bool is_done_ = false;
};

}  // namespace weir::tools
