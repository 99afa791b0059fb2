#pragma once

#include <weir/config/importer.hpp>

namespace weir::kafka {
const detail::Importer& importer();
}

namespace weir::pulsar {
const detail::Importer& importer();
}

namespace weir::zerobus {
const detail::Importer& importer();
}
