#include "front_end.hpp"

#include <weir/detail/outside.hpp>

#include "../server/controller_calls.hpp"
#include "peer.hpp"

namespace weir::kafka {
namespace {

class FrontEnd final : public detail::Wire {
 public:
  FrontEnd(detail::WireHost& host, const Setup& setup, ActorId gateway) : service_(host, setup, gateway) {
    host.on_table_opened(served_topic);
  }

  void on_accepted(detail::SocketId socket, ActorId program, std::uint32_t server) override {
    peers_.try_emplace(socket.value, service_, socket, program, BrokerId{static_cast<std::uint8_t>(server)});
  }

  void on_bytes(detail::SocketId socket, std::string_view bytes) override {
    with_peer(socket.value, [&](Peer& peer) { peer.on_bytes(bytes); });
  }

  void on_closed(detail::SocketId socket) override { with_peer(socket.value, &Peer::on_closed); }

  void on_output(ValueView output) override {
    if (const auto* const answered = output.get_if<Answered>()) {
      with_peer(answered->link, [&](Peer& peer) { peer.on_answer(answered->response); });
    } else if (const auto* const broken = output.get_if<LinkBroken>()) {
      with_peer(broken->link, [&](Peer& peer) { peer.on_broken(broken->cuts_frame); });
    } else if (const auto* const topics = output.get_if<TopicsChanged>()) {
      service_.directory.adopt(topics->partitions);
      ++service_.topic_changes;
    }
  }

 private:
  // The client may have left since the gateway spoke.
  template <class Action>
  void with_peer(LinkId link, Action action) {
    if (const auto found = peers_.find(link); found != peers_.end()) {
      std::invoke(action, found->second);
      if (found->second.is_over()) {
        peers_.erase(found);
      }
    }
  }

  Service service_;
  std::map<LinkId, Peer> peers_;
};

}  // namespace

std::unique_ptr<detail::Wire> make_front_end(detail::WireHost& host, const Setup& setup, const System& system) {
  return std::make_unique<FrontEnd>(host, setup, system.find(detail::gateway_name));
}

}  // namespace weir::kafka
