// Where a run meets real programs. The host tells the run's actors what the programs did, as inputs that are recorded,
// and carries out what the actors emit. A replay has the inputs and no host.
#pragma once

#include <optional>
#include <vector>
#include <weir/ids.hpp>

namespace weir::detail {

// Every served system has actors of these names.
constexpr std::string_view gateway_name = "gateway";
constexpr std::string_view workload_name = "workload";
constexpr std::string_view outsider_name = "client";  ///< Whoever connects without having been started by Weir.

/// The stream of the records that a producer is fed. They are named by their tokens, such as `weir-0-17`.
constexpr StreamId token_stream(ActorId producer, std::uint32_t rank) { return {producer, StreamId::of_tokens, rank}; }

/// The text of such a record, without a line break.
inline std::string token_line(std::uint32_t rank, std::uint32_t number) {
  constexpr std::uint32_t keys = 8;
  return R"({"id":"weir-)" + std::to_string(rank) + "-" + std::to_string(number) + R"(","key":"k)" +
         std::to_string(number % keys) + R"("})";
}

struct ProgramOptions {
  std::uint32_t producers = 0;
  std::uint32_t consumers = 0;
  std::uint32_t programs = 0;
  std::uint32_t records = 0;
  Duration record_interval{};
  std::optional<Duration> fault_time;
  Duration patience{};
  Duration connect_timeout{};
  Duration drain_time{};
  Duration program_time{};
  std::uint32_t program_megabytes = 0;
  std::uint32_t max_records = 0;
  bool has_virtual_time = false;

  /// Consumers need something to read.
  [[nodiscard]] bool has_modelled_producer() const { return producers == 0 && consumers > 0; }
  [[nodiscard]] std::uint32_t token_streams() const { return has_modelled_producer() ? 1 : producers; }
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
/// The tokens in a consumer's lines, in order. Partitions interleave, so runs are short and one input holds many.
struct Consumed {
  struct Run {
    std::uint32_t rank = 0;
    std::uint32_t first = 0;
    std::uint32_t count = 1;
  };
  std::vector<Run> runs;
};
BOOST_DESCRIBE_STRUCT(Consumed::Run, (), (rank, first, count))
BOOST_DESCRIBE_STRUCT(Consumed, (), (runs))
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
/// It will never go on, or never end.
struct Hung {
  std::string how;  ///< Follows its name in a sentence.
};
BOOST_DESCRIBE_STRUCT(Hung, (), (how))
struct FaultsStopped {};
/// Time is up, so the programs are asked to end.
struct WindDown {};

/// The last input of the workload and of the gateway: nobody is left outside.
struct OutsideEnded {};

/// The gateway reports this to the paced faults alone: just now, this node has most to lose. It is a server that is
/// being sent records, or a consumer that is committing.
struct Exposed {
  ActorId node;
};
BOOST_DESCRIBE_STRUCT(Exposed, (), (node))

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
