#pragma once

#include <weir/detail/wire.hpp>

#include <set>
#include "directory.hpp"
#include "links.hpp"
#include "settings.hpp"

namespace weir::kafka {

constexpr std::string_view served_topic = "weir";

/// What all sockets share: the bytes and the names that the cluster has only numbers for.
struct Service {
  /// What a member of a KIP-848 group last asked for. The cluster is told only which topics that comes to.
  struct Interest {
    std::vector<Name> topics;
    std::string pattern;
    std::vector<Name> matched;
    std::optional<std::uint32_t> matched_at;  ///< The count of changes to the topics.
  };

  Service(detail::WireHost& own_host, const Setup& setup, ActorId own_gateway);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service() = default;

  detail::WireHost* host;
  Options option;
  WireOptions limits;
  ActorId gateway;
  NameTable names;
  Directory directory{names};
  std::uint32_t topic_changes = 0;
  std::set<Name> announced;
  std::deque<std::string> payloads;
  std::uint64_t payload_bytes = 0;
  std::int64_t latest_timestamp = 0;  ///< The wire has no clock, so markers take the time from the records.
  std::map<ActorId, Records> next_new;
  std::map<std::pair<Name, MemberId>, Interest> interests;  ///< By group and member.

  /// False, and the run ends, once it holds more than `max_bytes`.
  bool has_room();

  /// Nothing for an id that this cluster cannot have given. A negative one is none.
  [[nodiscard]] std::optional<ProducerId> producer_of(std::int64_t id) const;
  static std::int64_t number_of(ProducerId producer) { return producer.requester ? std::int64_t{producer.serial} : -1; }
  MemberId member_of(std::string_view id);
  [[nodiscard]] std::string text_of(MemberId member) const;
};

}  // namespace weir::kafka
