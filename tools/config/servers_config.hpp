#pragma once

#include <weir/config/real_setup.hpp>

namespace weir::tools {

/// `--config` for a served protocol, which has some of the modelled one's settings: those of the servers. Throws
/// InputError.
Scenario with_servers_config(const Protocol& served, const Protocol& modelled, const Scenario& base,
                             const ConfigOptions& config, const Notices& notices);

}  // namespace weir::tools
