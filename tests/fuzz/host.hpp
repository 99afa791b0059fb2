// A host with no sockets.
#pragma once

#include <weir/detail/wire.hpp>

namespace weir::fuzz {

struct Host : detail::WireHost {
  void write(detail::SocketId /*socket*/, std::string_view /*bytes*/) override {}
  void close(detail::SocketId /*socket*/) override { is_open = false; }
  void reset(detail::SocketId /*socket*/) override { is_open = false; }
  void mute(detail::SocketId /*socket*/, bool /*is_muted*/) override {}
  detail::Endpoint endpoint_of(detail::SocketId /*socket*/, std::uint32_t /*server*/) override { return {}; }
  void warn(std::string_view /*text*/) override {}
  void give_up(std::string_view /*why*/) override {}
  void tell_gateway(ActorId /*program*/, Value /*input*/) override {}
  void on_table_opened(std::string_view /*table*/) override {}
  bool has_room_for(std::size_t /*rows*/) override { return true; }
  std::uint32_t add_row(std::string_view /*table*/, std::string_view /*value*/, std::string_view /*envelope*/,
                        Records& next_new, std::vector<Records>& originals) override {
    detail::append_run(originals, next_new);
    return next_new.first++;
  }
  void add_secret(std::string_view /*secret*/) override {}

  Host() = default;
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  virtual ~Host() = default;

  bool is_open = true;
};

}  // namespace weir::fuzz
