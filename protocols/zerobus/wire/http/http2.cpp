#include <nghttp2/nghttp2.h>

#include <algorithm>
#include <array>
#include <exception>
#include <optional>
#include <utility>

#include "http.hpp"

namespace weir::zerobus::http {
namespace {

constexpr std::uint32_t most_exchanges = 1024;
constexpr std::size_t most_headers = 100;
/// Wide enough never to be what holds a client back.
constexpr std::int32_t window_bytes = 1 << 24;

std::string_view text_of(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

std::vector<nghttp2_nv> fields_of(const Headers& headers) {
  const auto bytes = [](const std::string& text) {
    return reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  };
  std::vector<nghttp2_nv> fields;
  for (const auto& [name, value] : headers) {
    fields.push_back({bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE});
  }
  return fields;
}

class Http2 final : public Connection {
 public:
  explicit Http2(Handler& handler) : handler_(&handler) {
    nghttp2_session_callbacks* callbacks = nullptr;
    nghttp2_session_callbacks_new(&callbacks);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
    nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, on_frame_sent);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_close);
    nghttp2_session_server_new(&session_, callbacks, this);
    nghttp2_session_callbacks_del(callbacks);
    const std::array<nghttp2_settings_entry, 2> settings{{{NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, most_exchanges},
                                                          {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, window_bytes}}};
    nghttp2_submit_settings(session_, NGHTTP2_FLAG_NONE, settings.data(), settings.size());
    nghttp2_session_set_local_window_size(session_, NGHTTP2_FLAG_NONE, 0, window_bytes);
  }
  ~Http2() override { nghttp2_session_del(session_); }

  void receive(std::string_view bytes) override {
    if (nghttp2_session_mem_recv(session_, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()) < 0) {
      is_broken_ = true;
    }
    rethrow();
  }

  std::string take_output() override {
    std::string output;
    const std::uint8_t* bytes = nullptr;
    for (ssize_t size = 0; (size = nghttp2_session_mem_send(session_, &bytes)) > 0;) {
      output += text_of(bytes, static_cast<std::size_t>(size));
    }
    rethrow();
    return output;
  }

  [[nodiscard]] bool is_over() const override {
    return is_broken_ || (nghttp2_session_want_read(session_) == 0 && nghttp2_session_want_write(session_) == 0);
  }

  void begin_response(Exchange exchange, int status, std::string_view content_type) override {
    const Headers headers{{":status", std::to_string(status)}, {"content-type", std::string(content_type)}};
    const std::vector<nghttp2_nv> fields = fields_of(headers);
    const nghttp2_data_provider body{.read_callback = read_body};
    nghttp2_submit_response(session_, exchange, fields.data(), fields.size(), &body);
  }

  void add_body(Exchange exchange, std::string_view bytes) override {
    streams_[exchange].unsent += bytes;
    nghttp2_session_resume_data(session_, exchange);
  }

  void end_response(Exchange exchange, const Headers& trailers) override {
    streams_[exchange].trailers = trailers;
    nghttp2_session_resume_data(session_, exchange);
  }

  void reset(Exchange exchange) override {
    nghttp2_submit_rst_stream(session_, NGHTTP2_FLAG_NONE, exchange, NGHTTP2_INTERNAL_ERROR);
  }

 private:
  struct Stream {
    Headers headers;
    std::string unsent;
    std::optional<Headers> trailers;
  };

  /// No exception may pass through nghttp2, which is C.
  template <class Action>
  static int guarded(void* self, Action action) {
    auto& connection = *static_cast<Http2*>(self);
    try {
      action(connection);
      return 0;
    } catch (...) {
      connection.thrown_ = std::current_exception();
      return NGHTTP2_ERR_CALLBACK_FAILURE;
    }
  }

  void rethrow() {
    if (thrown_) {
      std::rethrow_exception(std::exchange(thrown_, nullptr));
    }
  }

  static int on_header(nghttp2_session* /*session*/, const nghttp2_frame* frame, const std::uint8_t* name,
                       std::size_t name_size, const std::uint8_t* value, std::size_t value_size, std::uint8_t /*flags*/,
                       void* self) {
    return guarded(self, [&](Http2& connection) {
      if (Headers& headers = connection.streams_[frame->hd.stream_id].headers; headers.size() < most_headers) {
        headers.emplace(text_of(name, name_size), text_of(value, value_size));
      }
    });
  }

  static int on_frame(nghttp2_session* /*session*/, const nghttp2_frame* frame, void* self) {
    return guarded(self, [&](Http2& connection) {
      const nghttp2_frame_hd& head = frame->hd;
      if (head.type == NGHTTP2_HEADERS && frame->headers.cat == NGHTTP2_HCAT_REQUEST) {
        connection.handler_->on_request(head.stream_id, std::exchange(connection.streams_[head.stream_id].headers, {}));
      }
      if ((head.type == NGHTTP2_HEADERS || head.type == NGHTTP2_DATA) && (head.flags & NGHTTP2_FLAG_END_STREAM) != 0) {
        connection.handler_->on_body_ended(head.stream_id);
      }
    });
  }

  // Once the response has ended, the client is told that the rest of its request is of no use.
  static int on_frame_sent(nghttp2_session* session, const nghttp2_frame* frame, void* /*self*/) {
    const nghttp2_frame_hd& head = frame->hd;
    if (head.type == NGHTTP2_HEADERS && (head.flags & NGHTTP2_FLAG_END_STREAM) != 0 &&
        nghttp2_session_get_stream_remote_close(session, head.stream_id) == 0) {
      nghttp2_submit_rst_stream(session, NGHTTP2_FLAG_NONE, head.stream_id, NGHTTP2_NO_ERROR);
    }
    return 0;
  }

  static int on_data(nghttp2_session* /*session*/, std::uint8_t /*flags*/, Exchange exchange, const std::uint8_t* bytes,
                     std::size_t size, void* self) {
    return guarded(self, [&](Http2& connection) { connection.handler_->on_body(exchange, text_of(bytes, size)); });
  }

  static int on_close(nghttp2_session* /*session*/, Exchange exchange, std::uint32_t /*error*/, void* self) {
    return guarded(self, [&](Http2& connection) {
      connection.streams_.erase(exchange);
      connection.handler_->on_cancelled(exchange);
    });
  }

  static ssize_t read_body(nghttp2_session* session, Exchange exchange, std::uint8_t* buffer, std::size_t room,
                           std::uint32_t* flags, nghttp2_data_source* /*source*/, void* self) {
    Stream& stream = static_cast<Http2*>(self)->streams_[exchange];
    const std::size_t size = std::min(room, stream.unsent.size());
    std::copy_n(stream.unsent.begin(), size, buffer);
    stream.unsent.erase(0, size);
    if (!stream.unsent.empty() || !stream.trailers) {
      return size > 0 ? static_cast<ssize_t>(size) : ssize_t{NGHTTP2_ERR_DEFERRED};
    }
    *flags |= NGHTTP2_DATA_FLAG_EOF;
    if (const std::vector<nghttp2_nv> fields = fields_of(*stream.trailers); !fields.empty()) {
      *flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
      nghttp2_submit_trailer(session, exchange, fields.data(), fields.size());
    }
    return static_cast<ssize_t>(size);
  }

  Handler* handler_;
  nghttp2_session* session_ = nullptr;
  std::map<Exchange, Stream> streams_;
  std::exception_ptr thrown_;
  bool is_broken_ = false;
};

}  // namespace

std::unique_ptr<Connection> http2_connection(Handler& handler) { return std::make_unique<Http2>(handler); }

}  // namespace weir::zerobus::http
