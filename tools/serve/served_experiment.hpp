#pragma once

#include <weir/serve/serve.hpp>

namespace weir::tools {

/// What the request asks to have served. A failure file's seeds go into the request. Throws InputError.
Experiment served_experiment(ServeRequest& request);

}  // namespace weir::tools
