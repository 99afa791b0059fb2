#include <weir/zerobus/protocol.hpp>
#include <weir/zerobus/wire.hpp>

#include "protocols/exchange.hpp"

namespace weir::test::zerobus_server {

using namespace zerobus;

TEST_CASE("the Zerobus server's answers") {
  const CreateIngestStreamRequest standard;
  const CreatePersistentStreamRequest persistent;
  const auto record = [](int offset) {
    return IngestRecordRequest{{offset}, {{ActorId{0}}, static_cast<std::uint32_t>(offset)}, {ActorId{0}}};
  };
  const FinalStatus refused{Status::failed_precondition};
  ServerUnderTest{&service(), "server", Manner::one_connection}.check({
      {"a standard stream needs no id", {}, standard, CreateIngestStreamResponse{}},
      {"a persistent one gets one", {}, persistent, CreateIngestStreamResponse{PersistentId{}}},
      {"an ack names the last durable offset", {standard, record(0)}, record(1), IngestRecordResponse{WireOffset{1}}},
      {"a gap ends the stream", {standard, record(0)}, record(2), refused},
      {"and so does a repeat", {standard, record(0)}, record(0), refused},
      {"a record needs a stream", {}, record(0), refused},
      {"a half-close ends a stream that is owed nothing", {standard, record(0)}, HalfClose{}, FinalStatus{Status::ok}},
      {"a resume says what is committed",
       {persistent, record(0)},
       ResumeIngestStreamRequest{},
       ResumeIngestStreamResponse{WireOffset{0}}},
  });
}

}  // namespace weir::test::zerobus_server
