#include "service.hpp"

#include <fmt/format.h>

#include <charconv>

namespace weir::kafka {
namespace {

/// In place of a coordinator's epoch: the client made this id, and its serial is the name of its text.
constexpr std::int32_t of_client = -1;
constexpr std::string_view member_prefix = "weir-member-";

}  // namespace

Service::Service(detail::WireHost& own_host, const Setup& setup, ActorId own_gateway)
    : host(&own_host), option(served_options(setup)), limits(setup.read<WireOptions>()), gateway(own_gateway) {
  announced.insert(names.add(served_topic));
}

bool Service::has_room() {
  if (payload_bytes + names.bytes() > limits.max_bytes) {
    host->give_up(
        fmt::format("the server refused bytes beyond its limit of {}; --set max_bytes=N raises it", limits.max_bytes));
    return false;
  }
  return true;
}

std::optional<ProducerId> Service::producer_of(std::int64_t id) const {
  if (id > std::numeric_limits<std::uint32_t>::max()) {
    return std::nullopt;
  }
  return id < 0 ? ProducerId{} : ProducerId{gateway, static_cast<std::uint32_t>(id)};
}

MemberId Service::member_of(std::string_view id) {
  if (id.empty()) {
    return {};
  }
  MemberId member{gateway};
  if (const std::size_t dot = id.find('.'); id.starts_with(member_prefix) && dot != std::string_view::npos) {
    std::from_chars(std::next(id.begin(), member_prefix.size()), id.end(), member.epoch);
    std::from_chars(std::next(id.begin(), static_cast<std::ptrdiff_t>(dot + 1)), id.end(), member.serial);
  }
  return member.epoch != of_client && text_of(member) == id ? member
                                                            : MemberId{gateway, of_client, names.add(id).value};
}

std::string Service::text_of(MemberId member) const {
  if (!member) {
    return "";
  }
  return member.epoch == of_client ? names[{member.serial}]
                                   : fmt::format("{}{}.{}", member_prefix, member.epoch, member.serial);
}

}  // namespace weir::kafka
