#include <fmt/format.h>
#include <zerobus.pb.h>

#include <nlohmann/json.hpp>
#include <weir/zerobus/client.hpp>
#include <weir/zerobus/protocol.hpp>
#include <weir/zerobus/server.hpp>

#include "protocols/experiments.hpp"
#include "zerobus/wire/rows/row_reader.hpp"

namespace weir::test::zerobus_wire {

using namespace std::string_literals;
using namespace zerobus;

/// Stands in front of an actor, and sends each message for it through bytes: Weir's codec on the server's side, and a
/// plain use of the schema on the client's.
template <class Actor, Method Called>
struct ThroughBytes {
  using Inputs = InputsOf<Actor>;
  using RequestEnvelope = std::conditional_t<Called == Method::ephemeral, pb::EphemeralRequest, pb::PersistentRequest>;
  using Envelope = std::conditional_t<Called == Method::ephemeral, pb::EphemeralResponse, pb::PersistentResponse>;

  Actor actor;

  template <HandledBy<Actor> Input>
  void on(Context& ctx, const Input& input) {
    actor.on(ctx, carried(input));
  }

  template <class Input>
  static Input carried(const Input& input) {
    return input;
  }

  static std::string name_of(PersistentId id) { return fmt::format("[{},{}]", id.incarnation, id.serial); }
  static PersistentId id_in(const std::string& name) {
    const auto parts = nlohmann::json::parse(name);
    return {parts.at(0), parts.at(1)};
  }

  static ResumeIngestStreamRequest carried(const ResumeIngestStreamRequest& request) {
    pb::PersistentRequest envelope;
    envelope.mutable_resume_stream()->set_stream_id(name_of(request.stream_id));
    return {id_in(std::get<ResumeRequest>(decode_request(Called, envelope.SerializeAsString())).stream_id)};
  }

  static IngestRecordRequest carried(const IngestRecordRequest& request) {
    const auto& [stream, first, count] = request.records;
    const auto row = [&](std::uint32_t place) {
      return fmt::format(R"({{"of":[{},{},{},{},{},{}]}})", request.records.stream.owner.index,
                         request.records.stream.incarnation, request.records.stream.number,
                         request.records.first + place, request.payload.source.index, request.payload.first + place);
    };
    RequestEnvelope envelope;
    if (count == 1) {
      envelope.mutable_record()->set_offset_id(request.offset_id.value);
      envelope.mutable_record()->set_json(row(0));
    }
    for (std::uint32_t place = 0; count > 1 && place < count; ++place) {
      envelope.mutable_batch()->set_offset_id(request.offset_id.value);
      envelope.mutable_batch()->mutable_json()->add_records(row(place));
    }
    const auto decoded = std::get<IngestRequest>(decode_request(Called, envelope.SerializeAsString()));
    const auto of = nlohmann::json::parse(row_reader(decoded.encoding, "")(decoded.records.front())).at("of");
    return {decoded.offset,
            {{ActorId{of.at(0)}, of.at(1), of.at(2)}, of.at(3), static_cast<std::uint32_t>(decoded.records.size())},
            {ActorId{of.at(4)}, of.at(5)},
            request.bytes};
  }
  static IngestRecordBatchRequest carried(const IngestRecordBatchRequest& request) {
    return {carried(static_cast<const IngestRecordRequest&>(request))};
  }

  template <class As = Envelope>
  static As received(const Response& response, const std::string& name = "standard") {
    As envelope;
    envelope.ParseFromString(encode_response(Called, response, name));
    return envelope;
  }
  static CreateIngestStreamResponse carried(const CreateIngestStreamResponse& response) {
    const std::string name =
        received(response, response.stream_id ? name_of(*response.stream_id) : "").created().stream_id();
    return {name.empty() ? std::nullopt : std::optional(id_in(name))};
  }
  static std::optional<WireOffset> offset_if(bool is_there, std::int64_t offset) {
    return is_there ? std::optional(WireOffset{static_cast<std::int32_t>(offset)}) : std::nullopt;
  }
  static ResumeIngestStreamResponse carried(const ResumeIngestStreamResponse& response) {
    const pb::Resumed resumed = received<pb::PersistentResponse>(response).resumed();
    return {offset_if(resumed.has_last_committed_offset(), resumed.last_committed_offset())};
  }
  static IngestRecordResponse carried(const IngestRecordResponse& response) {
    const pb::Ack ack = received(response).ack();
    return {offset_if(ack.has_durability_ack_up_to_offset(), ack.durability_ack_up_to_offset())};
  }
  static CloseStreamSignal carried(const CloseStreamSignal& signal) {
    const pb::CloseSignal::Duration duration = received(signal).close_signal().duration();
    return {std::chrono::seconds(duration.seconds()) + Duration(duration.nanos() / 1000)};
  }
  static FinalStatus carried(const FinalStatus& end) {
    const std::map<int, Status> by_code{{0, Status::ok},           {3, Status::invalid_argument},
                                        {5, Status::not_found},    {9, Status::failed_precondition},
                                        {14, Status::unavailable}, {16, Status::unauthenticated}};
    return {by_code.at(grpc_code(end.status))};
  }

  BOOST_DESCRIBE_CLASS(ThroughBytes, (), (actor), (), ())
};

struct FactsAndMessages final : Tracer {
  void on(const TraceEvent& event) override {
    if (event.kind == TraceEvent::Kind::fact) {
      facts.push_back(event.value.digest());
    } else if (event.kind == TraceEvent::Kind::handled && event.peer) {
      messages.insert(event.value.type_name());
    }
  }

  std::vector<std::uint64_t> facts;
  std::set<std::string_view> messages;
};

template <Method Called>
std::set<std::string_view> messages_that_keep_the_facts(const char* stream_type) {
  const Experiment experiment(protocol(), pinning({{"stream_type", stream_type}, {"streams", "1"}, {"records", "30"}}));
  std::set<std::string_view> messages;
  for (std::uint64_t seed = 1; std::cmp_less_equal(seed, effort(400)); ++seed) {
    const System direct = experiment.build(experiment.setup(seed));
    System through_bytes = direct;
    const ActorId server = direct.find("server");
    const ActorId client = direct.find("client-0");
    through_bytes.place(server, ThroughBytes<Server, Called>{direct.actor(server).initial.template as<Server>()});
    through_bytes.place(client, ThroughBytes<Client, Called>{direct.actor(client).initial.template as<Client>()});
    FactsAndMessages expected;
    FactsAndMessages seen;
    simulate(direct, experiment.rules(), {.seed = seed, .tracer = &expected});
    simulate(through_bytes, experiment.rules(), {.seed = seed, .tracer = &seen});
    CAPTURE(seed);
    REQUIRE((!seen.facts.empty() && seen.facts == expected.facts));
    messages.merge(seen.messages);
  }
  return messages;
}

TEST_CASE("the modelled Zerobus client gives the same facts through encode and decode") {
  std::set<std::string_view> messages = messages_that_keep_the_facts<Method::ephemeral>("standard");
  messages.merge(messages_that_keep_the_facts<Method::persistent>("persistent"));
  for (const char* const kind : {"IngestRecordRequest", "IngestRecordBatchRequest", "ResumeIngestStreamResponse",
                                 "IngestRecordResponse", "CloseStreamSignal", "FinalStatus"}) {
    CAPTURE(kind);
    CHECK(messages.contains(kind));
  }
}

std::string row_or_refusal(Encoding encoding, const std::string& schema, const std::string& record) {
  try {
    return row_reader(encoding, schema)(record);
  } catch (const Refusal& refusal) {
    return refusal.what();
  }
}

TEST_CASE("a protobuf record is read by its stream's descriptor") {
  pb::Descriptor order;
  order.set_name("Order");
  const auto add = [](pb::Descriptor& type, const char* name, int label, int kind, const char* type_name = "") {
    pb::Descriptor::Field& field = *type.add_field();
    field.set_name(name);
    field.set_number(type.field_size());
    field.set_label(label);
    field.set_type(kind);
    field.set_type_name(type_name);
  };
  add(order, "id", 2, 9);
  add(order, "counts", 3, 17);
  add(order, "price", 1, 1);
  add(order, "raw", 1, 12);
  add(order, "item", 1, 11, ".shop.Order.Order");
  add(order, "next", 1, 11, ".shop.Order");
  order.add_nested_type()->set_name("Order");
  add(*order.mutable_nested_type(0), "is_gift", 1, 8);
  const auto row = [&](const std::string& bytes) {
    return row_or_refusal(Encoding::proto, order.SerializeAsString(), bytes);
  };
  CHECK(row("\x0a\x01x\x12\x02\x01\x04\x10\x05\x19\0\0\0\0\0\0\xf8\x3f\x22\x02z\xff\x2a\x02\x08\x01\x78\x01"s) ==
        R"({"id":"x","counts":[-1,2,-3],"price":1.5,"raw":"z\u00ff","item":{"is_gift":true}})");
  CHECK(row("\x0a\x01x\x32\x03\x0a\x01y") == R"({"id":"x","next":{"id":"y"}})");
  CHECK_CONTAINS(row(""), "lacks the required field \"id\"");
  CHECK_CONTAINS(row("\x0a\x05x"), "does not fit");
  CHECK_CONTAINS(row("\x08\x01"), "does not fit");
  CHECK_CONTAINS(row("\x0a\x01\xff"), "UTF-8");
}

TEST_CASE("an Avro record is read by its stream's schema") {
  const std::string schema = R"({"type": "record", "name": "Order", "namespace": "shop", "fields": [
      {"name": "id", "type": "string"},
      {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
      {"name": "state", "type": {"type": "enum", "name": "State", "symbols": ["NEW", "PAID"]}},
      {"name": "tags", "type": {"type": "map", "values": {"type": "array", "items": "shop.State"}}},
      {"name": "hash", "type": {"type": "fixed", "name": "Hash", "size": 2}},
      {"name": "next", "type": ["null", "float", "Order"]}]})";
  const auto row = [&](const std::string& bytes) { return row_or_refusal(Encoding::avro, schema, bytes); };
  CHECK(row("\x02x\x81\x01\x02\x01\x0c\x02k\x04\0\x02\0\0zz\x02\0\0\xc0\x3f"s) ==
        R"({"id":"x","at":-65,"state":"PAID","tags":{"k":["NEW","PAID"]},"hash":"zz","next":1.5})");
  CHECK_CONTAINS(row("\0\0\0\0zz\x04\0\0\0\0yy\0"s), R"("hash":"yy","next":null}})");
  CHECK_CONTAINS(row("\0\0\0\0zz\0\0"s), "does not fit");
  CHECK_CONTAINS(row("\0\0\x04"s), "does not fit");
  for (const char* const bad :
       {"", "{}", R"("string")", R"({"type":"record","name":"A","fields":[{"name":"a","type":"B"}]})"}) {
    CHECK_CONTAINS(row_or_refusal(Encoding::avro, bad, ""), "valid Avro record schema");
  }
}

}  // namespace weir::test::zerobus_wire
