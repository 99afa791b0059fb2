// Where a run meets real programs. The host tells the run's actors what the programs did, as inputs that are recorded,
// and carries out what the actors emit. A replay has the inputs and no host.
#pragma once

#include <optional>
#include <weir/ids.hpp>

namespace weir::detail {

// Every served system has actors of these names.
constexpr std::string_view gateway_name = "gateway";
constexpr std::string_view workload_name = "workload";
constexpr std::string_view outsider_name = "client";  ///< Whoever connects without having been started by Weir.

/// The stream of the records that a producer is fed. They are named by their tokens, such as `weir-0-17`.
constexpr StreamId token_stream(ActorId producer, std::uint32_t rank) { return {producer, StreamId::of_tokens, rank}; }

struct ProgramOptions {
  std::uint32_t producers = 0;
  std::uint32_t programs = 0;
  std::uint32_t records = 0;
  Duration record_interval{};
  std::optional<Duration> fault_time;
  Duration patience{};
  Duration connect_timeout{};
  std::uint32_t max_records = 0;
};

// Inputs of the workload. The sender is the program's node.

struct Started {};
struct SaidOk {
  Records records;
};
BOOST_DESCRIBE_STRUCT(SaidOk, (), (records))
struct SaidFailed {
  Records records;
};
BOOST_DESCRIBE_STRUCT(SaidFailed, (), (records))
struct Printed {
  std::string line;
};
BOOST_DESCRIBE_STRUCT(Printed, (), (line))
struct Exited {
  std::uint8_t status = 0;
  std::uint8_t signal = 0;
  bool was_stopped = false;  ///< By Weir.
  bool met_faults = false;   ///< One may have struck, or still been at work, while it lived.
};
BOOST_DESCRIBE_STRUCT(Exited, (), (status, signal, was_stopped, met_faults))
struct FaultsStopped {};
/// Time is up, so the programs are asked to end.
struct WindDown {};

/// The last input of the workload and of the gateway: nobody is left outside.
struct OutsideEnded {};

// Outputs.

struct Feed {
  Records records;
};
BOOST_DESCRIBE_STRUCT(Feed, (), (records))
struct EndInput {
  ActorId program;
};
BOOST_DESCRIBE_STRUCT(EndInput, (), (program))
struct Terminate {
  ActorId program;
};
BOOST_DESCRIBE_STRUCT(Terminate, (), (program))
/// It is not to be started again.
struct Done {
  ActorId program;
};
BOOST_DESCRIBE_STRUCT(Done, (), (program))
/// A reader can now get these rows, by the numbers that `WireHost::add_row` gave them.
struct Queryable {
  std::uint32_t first_row = 0;
  std::uint32_t rows = 0;
};
BOOST_DESCRIBE_STRUCT(Queryable, (), (first_row, rows))

}  // namespace weir::detail
