#pragma once

#include "identities.hpp"
#include "runner.hpp"
#include "site.hpp"

namespace weir::tools {

/// One seed, live: it joins the run to the sockets and the programs, and keeps its time with the wall clock.
class Session final : detail::WireHost {
 public:
  /// Starts the programs. Throws InputError.
  Session(const ServeRequest& request, const Experiment& experiment, const Setup& setup, std::uint64_t seed,
          Site& site);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() = default;

  RunResult run();

  /// Why the run is no pass even if nothing was broken; empty if it is one.
  [[nodiscard]] const std::string& why_inconclusive() const { return why_inconclusive_; }
  /// How long it had run when `--time` cut it off, if nothing else was wrong with it.
  [[nodiscard]] std::optional<Duration> cut_off_after() const { return cut_off_after_; }
  [[nodiscard]] std::uint64_t records_sent();
  [[nodiscard]] detail::LiveRun& live() { return run_; }
  [[nodiscard]] Identities& identities() { return identities_; }
  [[nodiscard]] const std::deque<Runner>& runners() const { return runners_; }

 private:
  void write(detail::SocketId socket, std::string_view bytes) override { sockets_.write(socket, bytes); }
  void close(detail::SocketId socket) override { sockets_.close(socket); }
  void reset(detail::SocketId socket) override { sockets_.reset(socket); }
  void mute(detail::SocketId socket, bool is_muted) override { sockets_.mute(socket, is_muted); }
  detail::Endpoint endpoint_of(detail::SocketId socket, std::uint32_t server) override {
    return {sockets_.local_host(socket), site_->port_of(sockets_.program_of(socket), server)};
  }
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

  void start_programs();
  void take_turn();
  void carry_out_outputs();
  void publish(const detail::Queryable& rows);
  void take_turns_while(const std::function<bool()>& goes_on, Duration at_most = std::chrono::years(100));

  [[nodiscard]] std::optional<Duration> fault_time() const;
  void pace_faults();
  void stop_faults();
  [[nodiscard]] bool are_all_done() const;
  [[nodiscard]] bool has_had_its_share() const;
  void wind_down();

  // session_trouble.cpp
  void look_for_trouble();
  void look_for_unfinished_work();
  void note_trouble(const std::string& why);
  void note_trouble(const Runner& runner, std::string_view what);
  [[nodiscard]] std::string with_warnings(std::string why) const;
  [[nodiscard]] bool is_unfounded(const Violation& violation) const;

  const ServeRequest* request_;
  Site* site_;
  std::uint64_t earlier_seeds_;
  detail::ProgramOptions options_;
  System system_;
  ActorId gateway_;
  ActorId workload_;
  ActorId awaited_producer_;  ///< The modelled one, until it is done.
  detail::LiveRun run_;
  TemporaryFolder folder_;
  Identities identities_;
  std::ofstream table_;
  host::Sockets sockets_;
  std::unique_ptr<detail::Wire> wire_;
  std::deque<Runner> runners_;
  Clock::time_point last_turn_ = Clock::now();
  std::optional<Duration> first_connection_;
  std::optional<Duration> faults_stopped_;
  std::optional<Duration> cut_off_after_;
  std::uint64_t rows_taken_ = 0;
  bool has_wire_given_up_ = false;
  std::string why_inconclusive_;
};

}  // namespace weir::tools
