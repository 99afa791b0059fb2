// What passes between the wire and the gateway. The inputs are stored in failure files, field by field.
#pragma once

#include <variant>
#include <vector>
#include <weir/zerobus/wire.hpp>

namespace weir::zerobus {

/// Numbers the gRPC calls of a run. Each is one connection of the simulated network.
using CallId = std::uint32_t;

enum class Opening : std::uint8_t { standard, persistent, resume };
BOOST_DESCRIBE_ENUM(Opening, standard, persistent, resume)

struct CallOpened {
  CallId call = 0;
  Opening opening = Opening::standard;
  PersistentId resumed;
};
BOOST_DESCRIBE_STRUCT(CallOpened, (), (call, opening, resumed))

/// Requests that came together, with rising offsets. If there are several, each has as many rows as the next, and all
/// their records are one run.
struct Requests {
  CallId call = 0;
  WireOffset offset;
  std::uint32_t count = 1;
  std::uint32_t first_row = 0;
  std::uint32_t rows_each = 0;
  std::vector<Records> originals;

  /// Of `many` requests, from the one at this place on.
  [[nodiscard]] Requests part(std::uint32_t place, std::uint32_t many) const;
};
BOOST_DESCRIBE_STRUCT(Requests, (), (call, offset, count, first_row, rows_each, originals))

struct CallHalfClosed {
  CallId call = 0;
};
BOOST_DESCRIBE_STRUCT(CallHalfClosed, (), (call))

/// The client has left, or the wire has refused it with this status.
struct CallEnded {
  CallId call = 0;
  Status status = Status::cancelled;
};
BOOST_DESCRIBE_STRUCT(CallEnded, (), (call, status))

using Response =
    std::variant<CreateIngestStreamResponse, ResumeIngestStreamResponse, IngestRecordResponse, CloseStreamSignal>;

struct Respond {
  CallId call = 0;
  Response response;
};
BOOST_DESCRIBE_STRUCT(Respond, (), (call, response))

struct EndCall {
  CallId call = 0;
  Status status = Status::ok;
};
BOOST_DESCRIBE_STRUCT(EndCall, (), (call, status))

/// What a client sees of a broken connection. With a proxy on the way, its socket and its other calls can live on.
enum class Breakage : std::uint8_t { socket_reset, frame_cut, call_reset };
BOOST_DESCRIBE_ENUM(Breakage, socket_reset, frame_cut, call_reset)

struct BreakCall {
  CallId call = 0;
  Breakage breakage = Breakage::socket_reset;
};
BOOST_DESCRIBE_STRUCT(BreakCall, (), (call, breakage))

}  // namespace weir::zerobus
