#pragma once

#include "ports.hpp"
#include "session.hpp"

namespace weir::tools {

/// A session that keeps its time with the wall clock, on real ports.
class ServedSession final : public Session {
 public:
  /// Starts the programs. Throws InputError.
  ServedSession(const ServeRequest& request, const Experiment& experiment, std::uint64_t seed, Site& site, Ports& ports,
                const TemporaryFolder& folder);

  /// How long it had run when `--time` cut it off, if nothing else was wrong with it.
  [[nodiscard]] std::optional<Duration> cut_off_after() const { return cut_off_after_; }

 private:
  detail::Endpoint endpoint_of(detail::SocketId socket, std::uint32_t server) override {
    return {sockets_.local_host(socket), ports_->port_of(sockets_.program_of(socket), server)};
  }
  void pass_time() override;
  [[nodiscard]] bool is_time_up() const override;
  [[nodiscard]] Duration time_to_wind_down() const override { return std::chrono::seconds(4); }
  [[nodiscard]] Duration fault_time_of_programs() const override;
  void on_stopped(bool was_sound) override;
  [[nodiscard]] bool has_had_its_share() const;

  const ServeRequest* request_;
  Ports* ports_;
  Clock::time_point last_turn_ = Clock::now();
  Duration in_time_until_{};
  std::optional<Duration> cut_off_after_;
};

}  // namespace weir::tools
