#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "http.hpp"

namespace weir::zerobus::http {
namespace {

class Http1 final : public Connection {
 public:
  explicit Http1(Handler& handler) : handler_(&handler) { parser_.eager(true); }

  void receive(std::string_view bytes) override {
    unparsed_ += bytes;
    boost::beast::error_code error;
    while (!is_over_ && !error && !unparsed_.empty()) {
      unparsed_.erase(0, parser_.put(boost::asio::buffer(unparsed_), error));
      if (parser_.is_done()) {
        hand_over(parser_.get());
      }
    }
    if (error && error != boost::beast::http::error::need_more) {
      begin_response(0, 400, "text/plain");
      add_body(0, "This is neither HTTP/1 nor HTTP/2.\n");
      end_response(0, {});
    }
  }

  std::string take_output() override { return std::exchange(output_, {}); }
  [[nodiscard]] bool is_over() const override { return is_over_; }

  void begin_response(Exchange /*exchange*/, int status, std::string_view content_type) override {
    head_ = fmt::format("HTTP/1.1 {} \r\ncontent-type: {}\r\nconnection: close\r\n", status, content_type);
  }
  void add_body(Exchange /*exchange*/, std::string_view bytes) override { body_ += bytes; }
  void end_response(Exchange /*exchange*/, const Headers& /*trailers*/) override {
    output_ = fmt::format("{}content-length: {}\r\n\r\n{}", head_, body_.size(), body_);
    is_over_ = true;
  }
  void reset(Exchange /*exchange*/) override { is_over_ = true; }

 private:
  void hand_over(const boost::beast::http::request<boost::beast::http::string_body>& request) {
    Headers headers{{":method", std::string(request.method_string())}, {":path", std::string(request.target())}};
    for (const auto& field : request) {
      headers.emplace(boost::to_lower_copy(std::string(field.name_string())), std::string(field.value()));
    }
    headers.erase("content-type");  // So that it is never taken for gRPC, which needs trailers.
    handler_->on_request(0, headers);
    handler_->on_body(0, request.body());
    handler_->on_body_ended(0);
    is_over_ = true;
  }

  Handler* handler_;
  boost::beast::http::request_parser<boost::beast::http::string_body> parser_;
  std::string unparsed_;
  std::string head_;
  std::string body_;
  std::string output_;
  bool is_over_ = false;
};

}  // namespace

std::unique_ptr<Connection> http1_connection(Handler& handler) { return std::make_unique<Http1>(handler); }

}  // namespace weir::zerobus::http
