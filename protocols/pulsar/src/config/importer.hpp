#pragma once

#include <weir/detail/intake.hpp>

namespace weir::pulsar {

/// Reads broker.conf, bookkeeper.conf, the Java client's loadConf keys, and containers' variables for them.
const detail::Importer& importer();
const detail::Vocabulary& vocabulary();
std::vector<std::string_view> harmless_keys();

/// Pins the defaults and the bugs of the versions that the user named, and gives the system's name.
std::string take_versions(detail::Intake& intake);

}  // namespace weir::pulsar
