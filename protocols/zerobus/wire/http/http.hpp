// A server's end of one connection, from memory to memory, in either version of HTTP.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace weir::zerobus::http {

/// One request of a connection, with its response.
using Exchange = std::int32_t;
/// Names are in lower case. The method and the path are `:method` and `:path`.
using Headers = std::map<std::string, std::string>;

/// It must not end the connection from within these.
class Handler {
 public:
  virtual void on_request(Exchange exchange, const Headers& headers) = 0;
  virtual void on_body(Exchange exchange, std::string_view bytes) = 0;
  virtual void on_body_ended(Exchange exchange) = 0;
  virtual void on_cancelled(Exchange exchange) = 0;

 protected:
  ~Handler() = default;
};

class Connection {
 public:
  Connection() = default;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  virtual void receive(std::string_view bytes) = 0;
  virtual std::string take_output() = 0;
  /// Once its output has been taken.
  [[nodiscard]] virtual bool is_over() const = 0;

  virtual void begin_response(Exchange exchange, int status, std::string_view content_type) = 0;
  virtual void add_body(Exchange exchange, std::string_view bytes) = 0;
  virtual void end_response(Exchange exchange, const Headers& trailers) = 0;
  virtual void reset(Exchange exchange) = 0;
};

/// An HTTP/2 client's first bytes, as far as they tell it from one of HTTP/1.
constexpr std::string_view http2_start = "PRI ";

std::unique_ptr<Connection> http2_connection(Handler& handler);
/// It takes one small request, and has no trailers.
std::unique_ptr<Connection> http1_connection(Handler& handler);

}  // namespace weir::zerobus::http
