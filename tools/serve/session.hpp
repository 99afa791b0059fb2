#pragma once

#include <weir/formats/failure_file.hpp>
#include <weir/host/sockets.hpp>

#include "identities.hpp"
#include "runner.hpp"
#include "site.hpp"

namespace weir::tools {

/// One run with real programs: it joins the simulation to their sockets and processes. Its two kinds differ in what
/// moves the time on.
class Session : detail::WireHost {
 public:
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  virtual ~Session() = default;

  /// Its violation is one that the programs can be blamed for.
  RunResult run();
  /// With no secret in it, and no digest yet. It uses up the recording.
  StoredRun take_stored(const std::optional<Violation>& violation);
  [[nodiscard]] const Script& script() const { return run_.script(); }

 protected:
  struct Plan {
    const Experiment* experiment = nullptr;
    Setup setup;
    std::uint64_t seed = 0;
    const Script* script = nullptr;
    std::filesystem::path folder;  ///< Empty, and removed after the run.
    std::optional<std::filesystem::path> table_out;
    const host::Certificate* certificate = nullptr;
    std::size_t descriptors_needed = 0;
    std::span<const Turn> turns;
    Tracer* tracer = nullptr;
  };

  Session(Plan plan, Site& site);

  /// The rest of the runner's plan is filled in. Throws InputError.
  void start_program(const Guest& guest, Runner::Plan plan);
  /// Makes the folder that `{dir}` stands for.
  [[nodiscard]] std::filesystem::path folder_of(const Guest& guest) const;

  /// A short while, in which the programs run and what they sent is taken in.
  virtual void pass_time() = 0;
  /// True once faults are to stop. They have gone on for their time.
  virtual bool ends_faults() { return true; }
  /// Whether to stop although the programs are not done.
  [[nodiscard]] virtual bool is_time_up() const = 0;
  [[nodiscard]] virtual Duration time_to_wind_down() const = 0;
  [[nodiscard]] virtual Duration fault_time_of_programs() const { return std::chrono::seconds(15); }
  /// After the programs' last turn, with whether nothing was wrong until they were found unfinished.
  virtual void on_stopped(bool /*was_sound*/) {}

  void carry_out_outputs();
  void stop_faults();
  void note_trouble(const std::string& why);
  void note_trouble(const Runner& runner, std::string_view what);
  [[nodiscard]] std::string with_warnings(std::string why) const;

  Plan plan_;
  Site* site_;
  detail::ProgramOptions options_;
  System system_;
  ActorId gateway_;
  ActorId workload_;
  ActorId awaited_producer_;  ///< The modelled one, until it is done.
  detail::LiveRun run_;
  Identities identities_;
  std::ofstream table_;
  host::Sockets sockets_;
  std::unique_ptr<detail::Wire> wire_;
  std::deque<Runner> runners_;
  std::optional<Duration> first_connection_;
  std::optional<Duration> faults_stopped_;
  ProgramTally tally_;
  std::string why_inconclusive_;
  std::string unknown_call_;  ///< A program has made one, which may be why it gets nowhere.
  bool is_weir_to_blame_ = false;

 private:
  void write(detail::SocketId socket, std::string_view bytes) override { sockets_.write(socket, bytes); }
  void close(detail::SocketId socket) override { sockets_.close(socket); }
  void reset(detail::SocketId socket) override { sockets_.reset(socket); }
  void mute(detail::SocketId socket, bool is_muted) override { sockets_.mute(socket, is_muted); }
  void tell_gateway(ActorId program, Value input) override;
  void warn(std::string_view text) override { site_->warn(text); }
  void give_up(std::string_view why) override;
  void on_table_opened(std::string_view table) override { identities_.on_table_opened(table); }
  bool has_room_for(std::size_t rows) override;
  std::uint32_t add_row(std::string_view table, std::string_view value, std::string_view envelope, Records& next_new,
                        std::vector<Records>& originals) override {
    return identities_.add(table, value, envelope, next_new, originals);
  }
  void add_secret(std::string_view secret) override { site_->secrets().add(secret); }

  void take_turn();
  void publish(const detail::Queryable& rows);
  void take_turns_while(const std::function<bool()>& goes_on, Duration at_most = std::chrono::years(100));

  [[nodiscard]] std::optional<Duration> fault_time() const;
  void pace_faults();
  [[nodiscard]] bool are_all_done() const;
  void wind_down();

  // session_trouble.cpp
  void look_for_trouble();
  void look_for_unfinished_work();
  [[nodiscard]] bool is_unfounded(const Violation& violation) const;
  void conclude(RunResult& result);

  std::uint64_t rows_taken_ = 0;
};

}  // namespace weir::tools
