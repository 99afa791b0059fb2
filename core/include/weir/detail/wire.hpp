// A real wire protocol: bytes from sockets become inputs of the gateway, and its outputs become bytes. It touches no
// socket and no clock. Neither secrets nor the contents of records pass it, so a recording of the inputs has none.
#pragma once

#include <memory>
#include <weir/detail/input_codec.hpp>

namespace weir::detail {

using SocketId = Number<struct SocketIdTag, std::uint64_t>;

class WireHost {
 public:
  virtual void write(SocketId socket, std::string_view bytes) = 0;
  // The wire hears no more of a socket that it has ended.
  /// Once what was written has gone out.
  virtual void close(SocketId socket) = 0;
  virtual void reset(SocketId socket) = 0;

  virtual void tell_gateway(ActorId program, Value input) = 0;

  virtual void on_table_opened(std::string_view table) = 0;
  /// False, and the run ends, if so many more records would be beyond its limit.
  virtual bool has_room_for(std::size_t rows) = 0;
  /// Keeps a record and gives its number, which rises by one each time. Adds to `originals` which record it is: those
  /// of its tokens, one that was seen before, or else `next_new`, which then moves on.
  virtual std::uint32_t add_row(std::string_view table, std::string_view json, Records& next_new,
                                std::vector<Records>& originals) = 0;
  /// No file may hold this text.
  virtual void add_secret(std::string_view secret) = 0;

 protected:
  ~WireHost() = default;
};

class Wire {
 public:
  Wire() = default;
  Wire(const Wire&) = delete;
  Wire& operator=(const Wire&) = delete;
  virtual ~Wire() = default;

  virtual void on_accepted(SocketId socket, ActorId program) = 0;
  virtual void on_bytes(SocketId socket, std::string_view bytes) = 0;
  virtual void on_closed(SocketId socket) = 0;
  virtual void on_output(ValueView output) = 0;
};

struct WireProtocol {
  std::string_view serves;  ///< The protocol's name, as `weir serve` takes it.
  std::string_view topic;
  std::unique_ptr<Wire> (*make)(WireHost& host) = nullptr;
  std::vector<InputCodec> inputs;
};

/// Adds the record to the last run, if it follows on that.
inline void append_run(std::vector<Records>& runs, const Records& records) {
  if (!runs.empty() && runs.back().stream == records.stream && runs.back().end() == records.first) {
    runs.back().count += records.count;
  } else {
    runs.push_back(records);
  }
}

}  // namespace weir::detail
