#include <weir/properties.hpp>

namespace weir {

WEIR_EACH_MONITOR(WEIR_WATCH)

}  // namespace weir
