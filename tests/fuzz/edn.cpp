// For libFuzzer: the EDN parser, and the analysis behind it, may only refuse.
#include <weir/errors.hpp>

#include "readers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string text(data, data + size);
  weir::detail::TextSource source("fuzz", [&] { return std::exchange(text, {}); });
  try {
    weir::detail::verify_jepsen(source, {.ww_deps = size % 2 == 0});
  } catch (const weir::InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
  }
  return 0;
}
