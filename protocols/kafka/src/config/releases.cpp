#include "releases.hpp"

#include <fmt/format.h>

namespace weir::kafka {
namespace {

using detail::Version;

Release release_of(std::string_view product, const std::optional<Sourced>& named) {
  return named ? Release{Version::parse(*named), fmt::format("{} {}", product, named->text)}
               : Release{Version::unnamed(), std::string(product)};
}

}  // namespace

Release broker_release(const std::optional<Sourced>& named) { return release_of("Kafka", named); }

Release client_release(std::string_view client, const std::optional<Sourced>& named) {
  if (client == "librdkafka") {
    return release_of(client, named);
  }
  return release_of(client == "spring" ? "Spring Kafka on the Java client" : "the Java client", named);
}

void follow_releases(detail::Intake& intake, const Release& broker, const Release& client) {
  const bool is_librdkafka = intake.is("client", "librdkafka");
  const bool has_transactions = !intake.is("transactional.id", "unset") || intake.is("commit", "transaction");
  const auto before = [&](const Release& release, Version version, std::string_view setting, const char* value) {
    if (release.version < version) {
      intake.assume(setting, value, "the default of " + release.name);
    }
  };
  before(broker, {{0, 11}}, "unclean.leader.election.enable", "true");
  before(broker, {{2, 5}}, "replica.lag.time.max.ms", "10000");
  before(broker, {{3, 6}}, "transaction.partition.verification.enable", "false");
  before(broker, {{4, 1}}, "eligible.leader.replicas.version", "0");
  if (has_transactions) {
    before(broker, {{4}}, "transaction.version", "1");
    before(client, {{4}}, "transaction.version", "1");
  }
  if (has_transactions && is_librdkafka) {
    intake.assume("transaction.version", "1", "the default of " + client.name);
  }
  constexpr auto fixes = std::to_array<std::pair<std::string_view, Version>>({{"kip-101", {{0, 11}}},
                                                                              {"kip-279", {{2}}},
                                                                              {"kafka-7128", {{2, 0, 1}}},
                                                                              {"kip-320", {{2, 1}}},
                                                                              {"kip-903", {{3, 5}}}});
  const std::string in_broker = "a bug of " + broker.name;
  for (const auto& [bug, fixed_in] : fixes) {
    intake.has_bug(bug, broker.version < fixed_in, in_broker);
  }
  intake.has_bug("kip-447-zombie", has_transactions && broker.version < Version{{2, 5}}, in_broker);
  intake.has_bug("kip-447-pending", has_transactions && broker.version < Version{{2, 5}}, in_broker);
  intake.has_bug("kafka-19446",
                 has_transactions && intake.value("transaction.version") == 2 && broker.version < Version{{4, 2}},
                 in_broker);
  if (broker.version < Version{{4, 5}} && intake.is("enable.idempotence", "true")) {
    intake.pin("unknown.producer.sequence", {"any", "KAFKA-15591, " + in_broker});
  }
  const std::string in_client = "a bug of " + client.name;
  intake.has_bug("librdkafka-4953",
                 is_librdkafka && intake.is("enable.idempotence", "true") && client.version != Version::unnamed(),
                 in_client);
  intake.has_bug("librdkafka-2948", is_librdkafka && intake.value("consumers") > 0 && client.version < Version{{1, 9}},
                 in_client);
}

}  // namespace weir::kafka
