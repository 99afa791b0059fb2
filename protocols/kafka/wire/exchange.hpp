#pragma once

#include <functional>

#include "codec/frames.hpp"
#include "errors.hpp"
#include "service.hpp"

namespace weir::kafka {

/// One real request, from its frame to its response. Its handler puts questions to the cluster, which are asked in
/// turn, and their answers fill the response in.
struct Exchange {
  struct Question {
    ClientRequest request;
    std::function<void(const Value&)> on_answer;  ///< Empty if none comes.
  };
  enum class Ending : std::uint8_t { respond, stay_silent, respond_and_hang_up, hang_up };

  Service* service;
  detail::SocketId socket;
  ActorId program;
  api::RequestHeader header;
  std::deque<Question> questions;
  Ending ending = Ending::respond;
  std::function<std::string()> encode_response;

  [[nodiscard]] std::int16_t version() const { return header.version; }

  template <class Answer, class Then>
  void ask(ClientRequest request, Then then) {
    questions.push_back({std::move(request), [then](const Value& answer) { then(answer.as<Answer>()); }});
  }

  /// Of a topic, a group or a transactional id, which the story then calls by its text.
  [[nodiscard]] Name announce(std::string_view text) const {
    const Name name = service->names.add(text);
    if (name != Name{} && service->announced.insert(name).second) {
      service->host->tell_gateway(program, Named{name, std::string(text)});
    }
    return name;
  }

  [[nodiscard]] GroupMetadata sender(std::string_view group, std::string_view member, std::int32_t generation,
                                     const api::NullableString& instance) const {
    return {announce(group), service->member_of(member), {generation}, service->names.add(instance.value_or(""))};
  }

  /// An id that the cluster cannot have given becomes one that it has not.
  [[nodiscard]] Transactor transactor(std::string_view transactional_id, std::int64_t id, std::int16_t epoch) const {
    const ProducerId never_given{service->gateway, std::numeric_limits<std::uint32_t>::max()};
    return {announce(transactional_id), service->producer_of(id).value_or(never_given), {epoch}};
  }

  /// A client that has named a topic by its id hears that it is the id which is unknown.
  [[nodiscard]] std::int16_t code_for(const api::ApiInfo& api, Error error) const {
    return error == Error::UNKNOWN_TOPIC_OR_PARTITION && version() >= api.first_by_id ? codes::unknown_topic_id
                                                                                      : code_of(error);
  }
};

inline Duration milliseconds_of(std::int32_t count) { return std::chrono::milliseconds(std::max(count, 0)); }

/// Gives the response an entry for each partition of the request, and calls `visit` with the cluster's number for it,
/// the request's entry and the response's, which stays where it is.
template <class Topics, class Out, class Visit>
void for_each_partition(const Directory& directory, Topics& asked, std::vector<api::ByTopic<Out>>& answered,
                        Visit visit) {
  answered.reserve(asked.size());
  for (auto& topic : asked) {
    std::vector<Out>& entries = answered.emplace_back(api::ByTopic<Out>{topic.name, topic.id}).partitions;
    entries.reserve(topic.partitions.size());
    for (auto& item : topic.partitions) {
      Out& entry = entries.emplace_back();
      if constexpr (requires { item.index; }) {
        entry.index = item.index;
      } else {
        entry.index = item;
      }
      visit(directory.find(topic, entry.index), item, entry);
    }
  }
}

}  // namespace weir::kafka
