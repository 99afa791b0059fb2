// Table tests of one server: after these requests, that one gets this response.
#pragma once

#include "protocols/experiments.hpp"

namespace weir::test {

BOOST_DEFINE_ENUM_CLASS(Manner, one_connection, connection_each, datagrams)

/// Sends the server whatever the test tells it, and keeps the last answer.
struct Peer {
  ActorId server;
  Manner manner = Manner::one_connection;
  ConnectionId connection;
  Value heard;

  void on(Context& /*ctx*/, const Disconnected& /*end*/) {}
  void on(Context& ctx, ValueView input) {
    if (ctx.sender() != ctx.self()) {
      if (ctx.connection() == connection) {
        heard = Value::copy_of(input);
      }
      return;
    }
    heard.reset();
    if (manner == Manner::datagrams) {
      ctx.send(server, Value::copy_of(input));
      return;
    }
    if (!connection || manner == Manner::connection_each) {
      connection = ctx.connect(server);
    }
    ctx.send(connection, Value::copy_of(input));
  }
};
BOOST_DESCRIBE_STRUCT(Peer, (), (server, manner, connection, heard))

struct Idle {
  static void on(Context& /*ctx*/, ValueView /*input*/) {}
};

struct Exchange {
  std::string_view rule;
  std::vector<Value> before;  ///< They bring the server into the state that the rule is about.
  Value request;
  Value response;  ///< Empty: none within 400 ms.
};

struct ServerUnderTest {
  const Protocol* protocol;
  std::string name;
  Manner manner;
  Pins pins;

  /// Each exchange has a new cluster, in which no application does anything.
  void check(const std::vector<Exchange>& exchanges) const {
    for (const Exchange& exchange : exchanges) {
      INFO(exchange.rule);
      const System system = with_peer();
      World world(system);
      const ActorId peer = system.ids().back();
      const auto ask = [&](const Value& request) {
        world.tell(peer, request, peer);
        world.run_for(std::chrono::milliseconds(400));
      };
      std::ranges::for_each(exchange.before, ask);
      ask(exchange.request);
      const auto text_of = [&](const Value& value) {
        return value ? value.describe(system.names()).line() : "nothing";
      };

      CHECK(text_of(world.actor<Peer>(peer).heard) == text_of(exchange.response));
      CHECK(world.result().violation.value_or(Violation{}).sentence.empty());
    }
  }

  [[nodiscard]] System with_peer() const {
    System system = with_defaults(*protocol, pins);
    system.select_properties(std::array{std::string(assertion_property)});
    for (const ActorId id : system.ids()) {
      if (system.name(id).starts_with("source") || system.name(id).starts_with("processor")) {
        system.place(id, Idle{});
      }
    }
    const ActorId server = system.find(name);
    const ActorId peer = system.add("peer", Peer{server, manner});
    system.allow_connections(peer, server);
    system.allow_datagrams(peer, server);
    system.allow_datagrams(server, peer);
    return system;
  }
};

}  // namespace weir::test
