// What differs between the SDKs and their releases. Those for Python and Java wrap the one for Rust.
#include "versions.hpp"

#include <fmt/format.h>

#include <weir/detail/spelling.hpp>

namespace weir::zerobus {
namespace {

using detail::Version;

/// From this release on, until the next that is listed.
struct Era {
  Version since;
  Version core;  ///< The Rust SDK that it has at least.
  std::string_view recovery_retries = "4";
  std::string_view max_inflight = "1000000";
};

struct Sdk {
  std::string_view name;
  std::string_view title;
  Version newest;
  std::vector<Era> eras;  ///< None for Rust itself.
};

const std::array<Sdk, 3>& sdks() {
  static const std::array<Sdk, 3> all{{{"rust", "Rust", {{3, 1, 1}}},
                                       {"python",
                                        "Python",
                                        {{1, 10}},
                                        {{{{1}}, {{1}}, "3", "50000"},
                                         {{{1, 3}}, {{2}}, "3"},
                                         {{{1, 6}}, {{2}}},
                                         {{{1, 8}}, {{2, 8}}},
                                         {{{1, 10}}, {{2, 11}}}}},
                                       {"java", "Java", {{1, 0, 1}}, {{{{1}}, {{1}}, "3", "50000"}}}}};
  return all;
}

std::string text_of(Version version) {
  return fmt::format("{}.{}.{}", version.parts[0], version.parts[1], version.parts[2]);
}

Version version_named(detail::ConfigImport& config, const Sdk& sdk) {
  const std::optional<Sourced> named = config.flag("--client-version");
  const Version version = named ? Version::parse(*named) : sdk.newest;
  if (named && (version.parts[0] == 0 || version.parts[0] > sdk.newest.parts[0])) {
    detail::refuse(named->where, fmt::format("Weir knows the {} SDK from 1.0.0 to {}; --client names another SDK",
                                             sdk.title, text_of(sdk.newest)));
  }
  if (version > sdk.newest) {
    config.warn(fmt::format("The {} SDK {} is newer than Weir knows, so it is taken to have the bugs of {}.", sdk.title,
                            text_of(version), text_of(sdk.newest)));
  }
  return version;
}

}  // namespace

std::string take_version(detail::ConfigImport& config) {
  const Sdk& sdk = detail::find_named(sdks(), config.flag("--client").value_or(Sourced{"rust"}), "SDK", &Sdk::name);
  const Version version = version_named(config, sdk);
  const std::string title = fmt::format("the {} SDK {}", sdk.title, text_of(version));
  Version core = version;
  if (!sdk.eras.empty()) {
    const Era& era = *std::prev(std::ranges::upper_bound(sdk.eras, version, {}, &Era::since));
    core = era.core;
    config.assume("recovery_retries", std::string(era.recovery_retries), "the default of " + title);
    config.assume("max_inflight_requests", std::string(era.max_inflight), "the default of " + title);
  }
  config.has_bug("unacked-lost-on-close", core < Version{{2, 3}}, "a bug of " + title);
  config.has_bug("close-discards-unacked", sdk.name == "java", "a bug of " + title);
  config.has_bug("admitted-after-drain", core < Version{{2, 8}}, "a bug of " + title);
  config.has_bug("ack-beyond-sent", core < Version{{2, 11}}, "a bug of " + title);
  config.has_bug("ack-regression", core < Version{{2, 11}}, "a bug of " + title);
  if (config.is("stream_type", "persistent")) {
    if (core < Version{{2, 12}}) {
      detail::refuse(
          {}, fmt::format("{} needs the Rust SDK 2.12 or later, but this is {}", config.cite("stream_type"), title));
    }
    config.warn(
        "Persistent streams are in development: they need the SDK's feature eos, and may change or be removed.");
  }
  return "Zerobus Ingest with " + title;
}

}  // namespace weir::zerobus
