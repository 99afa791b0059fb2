#pragma once

#include <weir/host/kernel.hpp>

#include "session.hpp"

namespace weir::tools {

/// A session in virtual time: it goes straight to whatever is due next, in the simulation or in a program.
class TracedSession final : public Session {
 public:
  struct Options {
    std::uint64_t seed = 0;
    const Script* script = nullptr;
    std::filesystem::path folder;
    Deadline deadline;
    std::chrono::milliseconds stall{};
    host::CallLog* log = nullptr;
    /// At that time the program is stopped, and its process id is given to a function that does not return.
    struct Break {
      Duration at{};
      std::string program;
      std::function<void(pid_t)> take_over;
    };
    std::optional<Break> stop;
    std::span<const Turn> turns;
    Tracer* tracer = nullptr;
  };

  /// Starts the programs. Throws InputError. Its `run` throws Stopped at the deadline.
  TracedSession(const Experiment& experiment, Setup setup, Site& site, Options options);

 private:
  /// A node's clock, with its jumps kept apart, since only the time of day has those.
  struct ProgramClock {
    detail::LiveRun::Clock node;
    Duration read_at{};
    host::ClockReading reading;
  };

  detail::Endpoint endpoint_of(detail::SocketId /*socket*/, std::uint32_t server) override {
    return {hosts_.at(server), site_->wire().port};
  }
  void pass_time() override;
  bool ends_faults() override;
  [[nodiscard]] bool is_time_up() const override;
  [[nodiscard]] Duration time_to_wind_down() const override { return options_.patience + std::chrono::seconds(1); }
  void on_stopped(bool was_sound) override;

  void add_program(const Guest& guest);
  [[nodiscard]] Duration next_due() const;
  void read_clock(ProgramClock& clock, ActorId node);
  void run_program(Runner& runner, ProgramClock& clock);
  void take_in_sockets();
  void wake_programs();
  void hear(Runner& runner, const host::TracedProcess::Remark& remark);
  void stop_if_due();

  Options own_;
  std::vector<std::string> hosts_;
  std::vector<ProgramClock> clocks_;  ///< As the runners.
  std::optional<Duration> faults_end_;
  std::size_t inputs_before_ = 0;  ///< When the last fault had been drawn.
  bool has_sockets_to_read_ = false;
};

}  // namespace weir::tools
