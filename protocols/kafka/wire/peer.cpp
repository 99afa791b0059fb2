#include "peer.hpp"

#include <fmt/format.h>

#include <boost/mp11/algorithm.hpp>

#include "apis/apis.hpp"

namespace weir::kafka {
namespace {

constexpr std::int32_t socket_request_max_bytes = 100 << 20;
/// Beyond this, a client that sends ahead has to wait.
constexpr std::size_t most_read_ahead = std::size_t{4} << 20U;

}  // namespace

std::optional<std::string_view> Peer::next_frame() {
  std::string_view rest = std::string_view(unread_).substr(taken_);
  if (rest.starts_with("\x16\x03")) {
    throw api::Malformed("it began a TLS handshake. Weir speaks plain text: set security.protocol=PLAINTEXT");
  }
  if (rest.size() < sizeof(std::int32_t)) {
    return std::nullopt;
  }
  const auto size = api::take<std::int32_t>(rest);
  if (size < 0 || size > socket_request_max_bytes) {
    throw api::Malformed("a frame's length is negative or above 100 MiB, so this may not be Kafka's protocol");
  }
  if (std::ssize(rest) < size) {
    return std::nullopt;
  }
  taken_ += sizeof size + static_cast<std::size_t>(size);
  return api::take_bytes(rest, size);
}

template <class Request>
void Peer::begin(api::RequestHeader header, std::string_view body) {
  // A client asks for the versions in its newest, and is told in the oldest which to use.
  const bool is_too_new = std::is_same_v<Request, api::ApiVersionsRequest> && header.version > Request::api.newest;
  if (!Request::api.has(header.version) && !is_too_new) {
    throw api::Malformed(fmt::format("it sent version {} of {}, of which Weir has {} to {}", header.version,
                                     Request::api.name, Request::api.oldest, Request::api.newest));
  }
  header.version = is_too_new ? std::int16_t{0} : header.version;
  const auto messages = std::make_shared<std::pair<Request, typename Request::Response>>();
  messages->first = api::decode<Request>(body, header.version);
  exchange_ = std::make_unique<Exchange>(Exchange{service_, socket_, program_, std::move(header)});
  Exchange& exchange = *exchange_;
  exchange.encode_response = [messages, &exchange] {
    return api::encode_response<Request>(exchange.header.correlation_id, exchange.version(), messages->second);
  };
  handle(exchange, messages->first, messages->second);
  if constexpr (std::is_same_v<Request, api::ApiVersionsRequest>) {
    messages->second.error = is_too_new ? codes::unsupported_version : std::int16_t{0};
  }
  expects_bare_token_ = std::is_same_v<Request, api::SaslHandshakeRequest> && exchange.version() == 0;
  // What the wire can answer alone still needs a broker that is up, and a way to it.
  if (exchange.questions.empty()) {
    exchange.questions.push_back({ApiVersions{}, [](const Value& /*answer*/) {}});
  }
}

void Peer::begin(std::string_view frame) {
  if (std::exchange(expects_bare_token_, false)) {
    if (!accept_plain_token(*service_->host, frame)) {
      throw api::Malformed("it sent no token of SASL/PLAIN");
    }
    service_->host->write(socket_, std::string(sizeof(std::int32_t), '\0'));
    return;
  }
  const api::RequestHeader header = api::read_header(frame);
  boost::mp11::mp_for_each<boost::mp11::mp_transform<std::type_identity, api::Requests>>([&](auto kind) {
    using Request = typename decltype(kind)::type;
    if (header.key == Request::api.key) {
      begin<Request>(header, frame);
    }
  });
  if (!exchange_) {
    throw api::Malformed(fmt::format("it sent a request with the API key {}, which Weir does not have", header.key));
  }
}

bool Peer::ask() {
  for (auto& questions = exchange_->questions; !questions.empty() && !is_waiting_;) {
    has_link_ = true;
    service_->host->tell_gateway(program_, Requested{socket_.value, broker_, std::move(questions.front().request)});
    is_waiting_ = static_cast<bool>(questions.front().on_answer);
    if (!is_waiting_) {
      questions.pop_front();
    }
  }
  return !is_waiting_;
}

void Peer::finish() {
  using enum Exchange::Ending;
  const Exchange::Ending ending = exchange_->ending;
  if (ending == respond || ending == respond_and_hang_up) {
    service_->host->write(socket_, exchange_->encode_response());
  }
  exchange_.reset();
  if (ending == hang_up || ending == respond_and_hang_up) {
    service_->host->close(socket_);
    end();
  }
}

void Peer::advance() {
  try {
    while (!is_over_ && service_->has_room()) {
      if (exchange_ && !ask()) {
        break;
      }
      if (exchange_) {
        finish();
      } else if (const std::optional<std::string_view> frame = next_frame()) {
        begin(*frame);
      } else {
        break;
      }
    }
  } catch (const api::Malformed& malformed) {
    refuse(malformed.what());
  }
  if (taken_ > unread_.size() / 2) {
    unread_.erase(0, std::exchange(taken_, 0));
  }
  if (!is_over_) {
    service_->host->mute(socket_, (is_waiting_ && unread_.size() - taken_ > most_read_ahead) || !service_->has_room());
  }
}

void Peer::on_bytes(std::string_view bytes) {
  unread_ += bytes;
  advance();
}

void Peer::on_answer(const Value& answer) {
  is_waiting_ = false;
  exchange_->questions.front().on_answer(answer);
  exchange_->questions.pop_front();
  advance();
}

void Peer::on_broken(bool cuts_frame) {
  is_over_ = true;
  if (cuts_frame) {
    // The response is not known, but this is how any below 16 MiB begins.
    service_->host->write(socket_, std::string(1, '\0'));
    service_->host->close(socket_);
  } else {
    service_->host->reset(socket_);
  }
}

void Peer::on_closed() {
  try {
    for (std::optional<std::string_view> frame; service_->has_room() && (frame = next_frame());) {
      api::RequestHeader header = api::read_header(*frame);
      if (header.key == api::ProduceRequest::api.key) {
        begin<api::ProduceRequest>(std::move(header), *frame);
        is_waiting_ = false;
        ask();
      }
    }
  } catch (const api::Malformed& /*malformed*/) {  // NOLINT(bugprone-empty-catch): there is nobody left to refuse
  }
  end();
}

void Peer::refuse(std::string_view why) {
  service_->host->warn(fmt::format("Weir closed a client's connection: {}.", why));
  service_->host->close(socket_);
  end();
}

void Peer::end() {
  is_over_ = true;
  if (has_link_) {
    service_->host->tell_gateway(program_, LinkClosed{socket_.value});
  }
}

}  // namespace weir::kafka
