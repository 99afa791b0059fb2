// For libFuzzer: whatever clients send, the Kafka front end and the cluster behind it may only refuse it.
#include <boost/algorithm/string.hpp>
#include <boost/mp11/algorithm.hpp>
#include <weir/detail/experiment.hpp>
#include <weir/detail/live_run.hpp>
#include <weir/detail/outside.hpp>
#include <weir/kafka/served.hpp>

#include "codec/record_batch.hpp"
#include "codec/requests.hpp"
#include "host.hpp"

namespace {

using namespace weir;
using namespace weir::kafka::api;
using weir::detail::SocketId;

/// Takes a byte of attributes, of count and of producer, and the records. No mutation would keep a checksum right.
std::string sealed(std::string_view input) {
  BatchHeader header{.attributes = take<std::uint8_t>(input),
                     .producer_id = take<std::int8_t>(input),
                     .producer_epoch = 0,
                     .base_sequence = 0,
                     .record_count = take<std::uint8_t>(input)};
  header.last_offset_delta = header.record_count - 1;
  return seal_batch(header, input);
}

/// From a byte for the API, one for its version, and the body. Anything that is not such a request goes as it is.
std::string frame_of(std::string_view part) {
  try {
    std::string_view body = part;
    const RequestHeader header{take<std::int8_t>(body), take<std::int8_t>(body)};
    if (header.key != ProduceRequest::api.key) {
      return header.key < 0 ? std::string(body)
                            : kafka::api::detail::end_frame(kafka::api::detail::begin_request(header).append(body));
    }
    auto request = decode<ProduceRequest>(body, header.version);
    for (auto& topic : request.topics) {
      for (ProduceRequest::Partition& partition : topic.partitions) {
        partition.records.data = sealed(partition.records.data);
      }
    }
    return encode_request(0, header.version, request);
  } catch (const Malformed&) {
    return std::string(part);
  }
}

const Experiment& experiment() {
  static const Experiment once = [] {
    Scenario scenario{.is_served = true};
    scenario.faults.emplace().push_back({"none", {}});
    for (const char* const name : {"brokers", "offsets.topic.num.partitions", "transaction.state.log.num.partitions"}) {
      scenario.settings[name] = {"1", {}};
    }
    return Experiment(kafka::served(), scenario);
  }();
  return once;
}

struct Cluster final : fuzz::Host {
  void tell_gateway(ActorId program, Value input) override {
    run.tell(system.find(weir::detail::gateway_name), program, std::move(input));
  }

  void pass(Duration time) {
    for (const Duration end = run.now() + time; run.now() < end && !run.has_ended();) {
      run.advance_to(std::min(end, run.next_due() + Duration{1}));
      for (const Value& output : run.take_outputs()) {
        wire->on_output(output.view());
      }
    }
  }

  Setup setup = experiment().setup(1);
  System system = experiment().build(setup);
  weir::detail::LiveRun run{system, experiment().rules(), {.seed = 1}};
  std::unique_ptr<weir::detail::Wire> wire = kafka::served().wire->make(*this, setup, system);
};

}  // namespace

// Requests are parted by `||`, and each has a socket of its own.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace std::chrono_literals;
  const std::string input(reinterpret_cast<const char*>(data), size);
  std::vector<std::string> parts;
  boost::iter_split(parts, input, boost::first_finder("||"));
  std::ranges::transform(parts, parts.begin(), frame_of);
  parts.insert(parts.begin(), {encode_request(0, 1, FindCoordinatorRequest{0, {"g"}}),
                               encode_request(0, 1, FindCoordinatorRequest{1, {"t"}}),
                               encode_request(0, 1, InitProducerIdRequest{"t", 1000})});
  Cluster cluster;
  cluster.pass(1ms);
  for (SocketId socket; const std::string& part : parts) {
    cluster.wire->on_accepted(++socket, cluster.system.find(weir::detail::outsider_name), 0);
    cluster.wire->on_bytes(socket, part);
    cluster.pass(20ms);
  }
  cluster.pass(7s);
  if (cluster.run.has_ended()) {
    throw std::logic_error(cluster.run.finish().violation.value_or(Violation{}).sentence);
  }
  return 0;
}
