// The least that a protocol with consumers can be, for testing the host. Its requests are lines:
// `put TOPIC VALUE`, `follow`, `skip`, `where SERVER`, `warn TEXT` and `give-up TEXT`.
#pragma once

#include <weir/detail/outside.hpp>
#include <weir/kafka/protocol.hpp>
#include <weir/programs/assembly.hpp>
#include <weir/programs/monitors.hpp>

#include "cli/shell.hpp"

namespace weir::test::toy {

struct Put {
  std::vector<Records> originals;
};
BOOST_DESCRIBE_STRUCT(Put, (), (originals))
struct Follow {
  bool skips_all = false;
};
BOOST_DESCRIBE_STRUCT(Follow, (), (skips_all))

struct Gateway {
  using Inputs = weir::Inputs<Put, Follow, detail::OutsideEnded>;

  ActorId workload;
  std::vector<Records> log;

  void on(Context& ctx, const Put& put) {
    for (const Records& records : put.originals) {
      log.push_back(records);
      ctx.report(programs::Covered{records});
      ctx.call(workload, programs::Covered{records});
    }
    ctx.emit(put);
  }
  void on(Context& ctx, const Follow& follow) const {
    ctx.connect(workload);  // Faults begin with the first connection in the simulated network.
    ctx.report(programs::Subscribed{{}, Position{follow.skips_all ? unlimited : 0}});
    ctx.call(workload, programs::CaughtUp{true});
  }
  static void on(Context& ctx, const detail::OutsideEnded& /*ended*/) { ctx.finish(); }
  void on(Context& ctx, const FinalRead& /*read*/) const {
    for (Position position; const Records& records : log) {
      ctx.report(programs::Stored{records, position});
      position = position + records.count;
    }
    ctx.finish();
  }
};
BOOST_DESCRIBE_STRUCT(Gateway, (), (workload, log))

struct Producer {
  struct Send {};
  using Inputs = weir::Inputs<Send>;

  ActorId gateway;
  ActorId workload;

  static void on(Context& ctx, const Start& /*start*/) { ctx.after(std::chrono::milliseconds(1), Send{}); }
  void on(Context& ctx, const Send& /*send*/) const {
    ctx.call(gateway, Put{{{detail::token_stream(ctx.self(), 0), 0, ctx.settings<detail::ProgramOptions>().records}}});
    ctx.call(workload, detail::Exited{});
  }
};
BOOST_DESCRIBE_STRUCT(Producer, (), (gateway, workload))

class Lines final : public detail::Wire {
 public:
  explicit Lines(detail::WireHost& host) : host_(&host) {}

  void on_accepted(detail::SocketId socket, ActorId program, std::uint32_t server) override {
    peers_[socket] = {program, server};
  }
  void on_closed(detail::SocketId socket) override { peers_.erase(socket); }
  void on_bytes(detail::SocketId socket, std::string_view bytes) override {
    std::string& unread = peers_.at(socket).unread += bytes;
    for (std::size_t end = 0; (end = unread.find('\n')) != std::string::npos; unread.erase(0, end + 1)) {
      answer(socket, unread.substr(0, end));
    }
  }
  void on_output(ValueView output) override {
    const auto* const put = output.get_if<Put>();
    std::string lines;
    for (const auto& [stream, first, count] : put != nullptr ? put->originals : std::vector<Records>{}) {
      for (std::uint32_t place = 0; place < count && stream.incarnation == StreamId::of_tokens; ++place) {
        lines += detail::token_line(stream.number, first + place) + "\n";
      }
    }
    topic_ += lines;
    for (const auto& [socket, peer] : peers_) {
      host_->write(socket, peer.follows ? lines : "");
    }
  }

 private:
  struct Peer {
    ActorId program;
    std::uint32_t server = 0;
    std::string unread;
    bool follows = false;
  };

  static std::string take_word(std::string& line) {
    std::string word = line.substr(0, line.find(' '));
    line.erase(0, word.size() + 1);
    return word;
  }

  void answer(detail::SocketId socket, std::string line) {
    Peer& peer = peers_.at(socket);
    if (const std::string verb = take_word(line); verb == "put") {
      Put put;
      const std::string topic = take_word(line);
      const std::string value = take_word(line);
      next_new_.stream.owner = next_new_.stream.owner ? next_new_.stream.owner : peer.program;
      host_->add_row(topic, value, line, next_new_, put.originals);
      host_->tell_gateway(peer.program, std::move(put));
    } else if (verb == "follow" || verb == "skip") {
      peer.follows = true;
      host_->write(socket, topic_);
      host_->tell_gateway(peer.program, Follow{verb == "skip"});
    } else if (verb == "where") {
      const auto [host, port] = host_->endpoint_of(socket, static_cast<std::uint32_t>(std::stoul(line)));
      host_->write(socket, std::to_string(peer.server) + " " + host + " " + std::to_string(port) + "\n");
    } else if (verb == "give-up") {
      host_->give_up(line);
    } else {
      host_->warn(verb == "warn" ? line : "not understood");
    }
  }

  detail::WireHost* host_;
  std::map<detail::SocketId, Peer> peers_;
  std::string topic_;
  Records next_new_;
};

inline System build(const Setup& setup) {
  System system;
  const programs::Programs added = programs::add_programs(system, setup);
  const ActorId gateway =
      system.add(std::string(detail::gateway_name), Gateway{added.workload}, {.reliable = true, .awaited = true});
  if (added.modelled_producer) {
    system.place(added.modelled_producer, Producer{gateway, added.workload});
  }
  system.allow_connections(gateway, added.workload);
  programs::add_monitors_of_logs(system, added);
  return system;
}

/// It has a few of the settings of Kafka's brokers. The first is their number.
inline const Protocol& protocol() {
  static const detail::WireProtocol wire{
      .serves = "kafka",
      .topic = "weir",
      .servers = [](const Setup& setup) { return static_cast<std::uint32_t>(setup.values().front()); },
      .is_http = false,
      .has_consumers = true,
      .make = [](detail::WireHost& host, const Setup& /*setup*/,
                 const System& /*system*/) -> std::unique_ptr<detail::Wire> { return std::make_unique<Lines>(host); },
      .inputs = programs::with_inputs({detail::InputCodec::of<Put>(), detail::InputCodec::of<Follow>()})};
  static const Protocol toy = [] {
    std::vector<Setting> settings;
    for (const char* const name : {"brokers", "default.replication.factor", "min.insync.replicas", "num.partitions"}) {
      Setting& setting = settings.emplace_back(*std::ranges::find(kafka::protocol().settings, name, &Setting::name));
      setting.varied.clear();
      setting.usual = 2;
    }
    return Protocol{.name = "toy-wire",
                    .settings = programs::with_settings(settings, true),
                    .build = build,
                    .settings_files = "kafka",
                    .wire = &wire};
  }();
  return toy;
}

inline Protocols protocols() { return {&kafka::protocol(), &protocol()}; }

}  // namespace weir::test::toy
