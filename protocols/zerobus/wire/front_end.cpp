#include "front_end.hpp"

#include "peer.hpp"

namespace weir::zerobus {
namespace {

/// The server's statuses have no words of their own, and a user will want to know where one came from.
std::string_view message_of(Status status) {
  switch (status) {
    case Status::ok:
      return "";
    case Status::failed_precondition:
      return "the offsets of a stream must rise by one";
    case Status::not_found:
      return "the stream has expired";
    case Status::unavailable:
      return "Weir's server is unavailable for now";
    default:
      return "Weir's server rejects this stream (the fault server-rejects)";
  }
}

class FrontEnd final : public detail::Wire {
 public:
  explicit FrontEnd(detail::WireHost& host) : host_(&host), directory_{&host} {}

  void on_accepted(detail::SocketId socket, ActorId program, std::uint32_t /*server*/) override {
    peers_.try_emplace(socket, directory_, socket, program);
  }

  void on_bytes(detail::SocketId socket, std::string_view bytes) override {
    peers_.at(socket).receive(bytes);
    send(socket);
  }

  void on_closed(detail::SocketId socket) override {
    peers_.at(socket).end_all_calls();
    peers_.erase(socket);
  }

  void on_output(ValueView output) override {
    if (const auto* const respond = output.get_if<Respond>()) {
      carry_out(*respond);
    } else if (const auto* const end = output.get_if<EndCall>()) {
      carry_out(*end);
    } else if (const auto* const broken = output.get_if<BreakCall>()) {
      carry_out(*broken);
    }
  }

 private:
  // The client may have left since the gateway spoke.
  template <class Output>
  void carry_out(const Output& output) {
    if (const auto found = directory_.calls.find(output.call); found != directory_.calls.end()) {
      const Directory::Place place = found->second;
      if constexpr (!std::is_same_v<Output, Respond>) {
        directory_.calls.erase(found);  // The gateway need not be told what it has just said.
      }
      carry_out(output, peers_.at(place.socket), place);
    }
  }

  void carry_out(const Respond& respond, Peer& peer, Directory::Place place) {
    peer.respond(place.exchange, respond.response);
    send(place.socket);
  }

  void carry_out(const EndCall& end, Peer& peer, Directory::Place place) {
    peer.finish(place.exchange, end.status, message_of(end.status));
    send(place.socket);
  }

  void carry_out(const BreakCall& broken, Peer& peer, Directory::Place place) {
    if (broken.breakage == Breakage::call_reset) {
      peer.reset(place.exchange);
      send(place.socket);
      return;
    }
    if (broken.breakage == Breakage::frame_cut) {
      host_->write(place.socket, peer.cut_frame(place.exchange));
      host_->close(place.socket);
    } else {
      host_->reset(place.socket);
    }
    on_closed(place.socket);
  }

  void send(detail::SocketId socket) {
    Peer& peer = peers_.at(socket);
    if (const std::string bytes = peer.take_output(); !bytes.empty()) {
      host_->write(socket, bytes);
    }
    if (peer.is_over()) {
      host_->close(socket);
      on_closed(socket);
    }
  }

  detail::WireHost* host_;
  Directory directory_;
  std::map<detail::SocketId, Peer> peers_;
};

}  // namespace

std::unique_ptr<detail::Wire> make_front_end(detail::WireHost& host) { return std::make_unique<FrontEnd>(host); }

}  // namespace weir::zerobus
