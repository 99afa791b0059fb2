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
  [[nodiscard]] detail::LiveRun& live() { return run_; }
  [[nodiscard]] Identities& identities() { return identities_; }
  [[nodiscard]] const std::deque<Runner>& runners() const { return runners_; }

 private:
  void write(detail::SocketId socket, std::string_view bytes) override { sockets_.write(socket, bytes); }
  void close(detail::SocketId socket) override { sockets_.close(socket); }
  void reset(detail::SocketId socket) override { sockets_.reset(socket); }
  void tell_gateway(ActorId program, Value input) override;
  void on_table_opened(std::string_view table) override { identities_.on_table_opened(table); }
  bool has_room_for(std::size_t rows) override;
  std::uint32_t add_row(std::string_view table, std::string_view json, Records& next_new,
                        std::vector<Records>& originals) override {
    return identities_.add(table, json, next_new, originals);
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
  void look_for_trouble();
  void give_up(const std::string& why);
  void give_up_on(const Runner& runner, std::string_view what);
  [[nodiscard]] bool are_all_done() const;

  const ServeRequest* request_;
  Site* site_;
  detail::ProgramOptions options_;
  System system_;
  ActorId gateway_;
  ActorId workload_;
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
  std::uint64_t rows_taken_ = 0;
  std::string why_inconclusive_;
};

}  // namespace weir::tools
