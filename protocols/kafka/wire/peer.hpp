#pragma once

#include "exchange.hpp"

namespace weir::kafka {

/// One client's socket. As a broker does, it takes a request only once it has answered the one before.
class Peer {
 public:
  Peer(Service& service, detail::SocketId socket, ActorId program, BrokerId broker)
      : service_(&service), socket_(socket), program_(program), broker_(broker) {}

  void on_bytes(std::string_view bytes);
  void on_answer(const Value& answer);
  /// The cluster's end has gone.
  void on_broken(bool cuts_frame);
  /// The client has gone. The records that it had sent still go on their way.
  void on_closed();
  [[nodiscard]] bool is_over() const { return is_over_; }

 private:
  std::optional<std::string_view> next_frame();
  void begin(std::string_view frame);
  template <class Request>
  void begin(api::RequestHeader header, std::string_view body);
  /// Goes on until it has to wait for the cluster or the client.
  void advance();
  /// Asks its questions, and is true once none is left.
  bool ask();
  void finish();
  void refuse(std::string_view why);
  void end();

  Service* service_;
  detail::SocketId socket_;
  ActorId program_;
  BrokerId broker_;
  std::string unread_;
  std::size_t taken_ = 0;  ///< From the front of `unread_`.
  std::unique_ptr<Exchange> exchange_;
  bool is_waiting_ = false;
  bool expects_bare_token_ = false;  ///< Version 0 of the SASL handshake is followed by one without a header.
  bool has_link_ = false;
  bool is_over_ = false;
};

}  // namespace weir::kafka
