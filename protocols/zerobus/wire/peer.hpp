#pragma once

#include "grpc.hpp"
#include "ingest_call.hpp"

namespace weir::zerobus {

/// What the sockets of one run share.
struct Directory {
  static constexpr std::size_t most_open_calls = 10'000;

  struct Place {
    detail::SocketId socket;
    http::Exchange exchange = 0;
  };

  detail::WireHost* host = nullptr;
  StreamNames streams;
  std::map<CallId, Place> calls;
  CallId next_call = 0;
};

/// One client's socket, with the requests that are open on it.
class Peer final : http::Handler {
 public:
  Peer(Directory& directory, detail::SocketId socket, ActorId program)
      : directory_(&directory), socket_(socket), program_(program) {}

  void receive(std::string_view bytes);
  std::string take_output() { return connection_ ? connection_->take_output() : ""; }
  [[nodiscard]] bool is_over() const { return connection_ && connection_->is_over(); }

  void respond(http::Exchange exchange, const Response& response);
  void finish(http::Exchange exchange, Status status, std::string_view message);
  void reset(http::Exchange exchange);
  /// The start of a message, in a frame that is itself cut short.
  std::string cut_frame(http::Exchange exchange);
  /// The socket has gone.
  void end_all_calls();

 private:
  /// A request that is neither of these is a call of RetireStream.
  struct Open {
    MessageReader messages;
    std::optional<IngestCall> call;
    std::optional<http::Headers> plain;  ///< It is not gRPC.
    std::string form;
  };

  void on_request(http::Exchange exchange, const http::Headers& headers) override;
  void on_body(http::Exchange exchange, std::string_view bytes) override;
  void on_body_ended(http::Exchange exchange) override;
  void on_cancelled(http::Exchange exchange) override { forget(exchange, Status::cancelled); }

  void begin_call(http::Exchange exchange, std::string_view path);
  void read_messages(http::Exchange exchange, Open& open);
  void forget(http::Exchange exchange, Status status);

  Directory* directory_;
  detail::SocketId socket_;
  ActorId program_;
  std::string first_bytes_;
  std::map<http::Exchange, Open> open_;
  std::unique_ptr<http::Connection> connection_;
};

}  // namespace weir::zerobus
